import { type Fragment, sql } from "@/adapters/database/connection.ts";
import type { Db } from "@/kernel/ports.ts";
import { DAY, HOUR, type Instant, plus } from "@/kernel/time.ts";
import type { MetricCatalogue } from "../model/catalogue.ts";
import type { Bucket, Reading } from "../model/charts.ts";
import {
  DAYS_JUDGED,
  type DayTotals,
  type Figures,
  figuresOf,
  GAP_HOURS,
  type Occasion,
} from "../model/figures.ts";
import type { Selection, TotalsStore } from "../usecase/ports.ts";

/** The points that the figures of the tenant `wanted` are made from. */
function judged(
  db: Db,
  { volume = "", corrections = "", correction_rate = "", poll_gaps = "" }: MetricCatalogue["roles"],
  until: Instant,
): Fragment {
  const since = (days: number, first: string, second: string): Fragment =>
    sql(db)`
      select * from metric_points
      where tenant_id = wanted.tenant_id and metric in (${first}, ${second})
        and period >= ${plus(until, -days * DAY)} and period < ${until}`;
  return sql(db)`(${since(DAYS_JUDGED, volume, correction_rate)} union all ${
    since(1, corrections, poll_gaps)
  }) points`;
}

/** Whether the stored figures of `wanted` have that basis, and no point has come since. */
function isFresh(db: Db, { roles, until, basis }: Occasion): Fragment {
  const count = sql(db)`(select count(*) from ${judged(db, roles, until)})`;
  return sql(db)`case when wanted.basis = ${basis} then wanted.points = ${count} end is true`;
}

/** The `DayTotals` of `wanted` alone, so that the work is a few ranges of the key however large the table is. */
function daysOf(db: Db, roles: MetricCatalogue["roles"], until: Instant): Fragment {
  const { volume = "", corrections = "", correction_rate = "", poll_gaps = "" } = roles;
  return sql(db)`(
    select wanted.tenant_id, mailbox_id, ceil(date_part('epoch', ${until}::timestamptz - period) / 86400)::int - 1 as day,
      sum(volume) as volume, sum(corrections) as corrections, sum(gaps) as poll_gaps,
      sum(gaps) filter (where period >= ${plus(until, -GAP_HOURS * HOUR)}) as current_gaps,
      sum(rate * greatest(volume, 1)) as weighted_rate,
      sum(greatest(volume, 1)) filter (where rate is not null) as weight, sum(points)::bigint as points
    from (
      select mailbox_id, period, count(*) as points,
        sum(value) filter (where metric = ${volume}) as volume,
        sum(value) filter (where metric = ${corrections}) as corrections,
        sum(value) filter (where metric = ${poll_gaps}) as gaps,
        max(value) filter (where metric = ${correction_rate}) as rate
      from ${judged(db, roles, until)}
      group by period, mailbox_id
    ) hours
    group by 2, 3
  ) days`;
}

export const totalsStore: TotalsStore = {
  freshness: (db, occasion, after, count) =>
    sql(db)`
      select tenant_id, ${isFresh(db, occasion)} as fresh
      from tenant_figures wanted where tenant_id > ${after ?? ""} order by tenant_id limit ${count}`,

  days: (db, roles, tenantIds, until) =>
    sql(db)<DayTotals[]>`
      select days.* from unnest(${tenantIds}::text[]) as wanted (tenant_id), lateral ${
      daysOf(db, roles, until)
    }`,

  async figures(db, occasion, tenantId) {
    const [{ known }] = await sql(db)<[{ known: Figures | DayTotals[] }]>`
      select case when ${isFresh(db, occasion)} then figures::json
        else (select coalesce(json_agg(days), '[]') from ${
      daysOf(db, occasion.roles, occasion.until)
    }) end as known
      from tenant_figures wanted where tenant_id = ${tenantId}`;
    return Array.isArray(known) ? figuresOf(known) : known;
  },

  async buckets(db, selection, bucketMs) {
    return await sql(db)<Bucket[]>`
      select metric, dimension, sum(value) as total, count(*) as points,
        floor(date_part('epoch', period - ${selection.from}::timestamptz) / ${
      bucketMs / 1000
    })::int as position
      from ${selected(db, selection)} and value is not null
      group by metric, dimension, position`;
  },

  async readings(db, selection) {
    return await sql(db)<Reading[]>`
      select distinct on (metric, mailbox_id, dimension) metric, mailbox_id, dimension, period, value, choice
      from ${selected(db, selection)}
      order by metric, mailbox_id, dimension, period desc`;
  },
};

function selected(db: Db, { tenant_id, mailbox_id, metrics, from }: Selection): Fragment {
  const run = sql(db);
  return run`metric_points
    where tenant_id = ${tenant_id} and metric = any(${metrics}) and period >= ${from}
      ${mailbox_id ? run`and mailbox_id in ('', ${mailbox_id})` : run``}`;
}
