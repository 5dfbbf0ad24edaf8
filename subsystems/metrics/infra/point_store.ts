import postgres from "postgres";
import { batched } from "@/adapters/batched.ts";
import { type Fragment, isTransaction, sql } from "@/adapters/database/connection.ts";
import { LIMITS } from "@/kernel/limits.ts";
import { oncePer } from "@/kernel/once_per.ts";
import type { Db } from "@/kernel/ports.ts";
import type { PointStore, Push, Receipt } from "../usecase/ports.ts";
import { insertPoints, pointRows } from "./point_rows.ts";

/** PostgreSQL reports a row that no partition takes as a violated check. */
const CHECK_VIOLATION = "23514";
const UNIQUE_VIOLATION = "23505";

/** How many of the pool's connections ingest may hold, so that a flood of metrics leaves the rest to staff. */
const WRITERS = 3;
/** A writer takes this many in a row, so that small pushes are not spread over many small statements. */
const POINTS_A_TURN = 1000;
/** How many rounds must pass without a repeated point before a writer again expects none. */
const WARY_ROUNDS = 100;

const writersOf = oncePer((db: Db) => Array.from({ length: WRITERS }, () => writerOn(db)));
let pointsSeen = 0;

export const pointStore: PointStore = {
  async append(db, push) {
    if (isTransaction(db)) {
      // A failed statement would end the transaction, so there is no trying first.
      await addPartitions(db, [push]);
      return (await writeAmongRepeats(db, [push]))[0]!;
    }
    pointsSeen += push.points.length;
    return writersOf(db)[Math.floor(pointsSeen / POINTS_A_TURN) % WRITERS]!(push);
  },

  async dropWeeks(db, endedBy, most) {
    const rows = await sql(db)<
      { name: string }[]
    >`select drop_metric_partitions(${endedBy}, ${most}) as name`;
    return rows.map(({ name }) => name);
  },
};

/**
 * Pushes that arrive together share a statement and a commit. Each is stored whole or not at all. Repeats are rare, and
 * an insert that allows for them costs half as much again, so a plain one is tried first.
 */
function writerOn(db: Db): (push: Push) => Promise<Receipt> {
  let wary = 0;

  async function write(round: Push[]): Promise<Receipt[]> {
    if (wary === 0) {
      const receipts = await writeAsNew(db, round).catch(unless(UNIQUE_VIOLATION));
      if (receipts) return receipts;
    }
    const receipts = await writeAmongRepeats(db, round);
    wary = receipts.some(({ duplicates, conflicts }) => duplicates || conflicts)
      ? WARY_ROUNDS
      : Math.max(0, wary - 1);
    return receipts;
  }

  return batched(async (pushes: Push[]) => {
    const receipts: Receipt[] = [];
    for (const round of inRounds(pushes)) {
      const written = await write(round).catch(unless(CHECK_VIOLATION));
      if (!written) await addPartitions(db, round);
      receipts.push(...(written ?? await write(round)));
    }
    return receipts;
  });
}

/** Throws every error but the one with this code. */
function unless(code: string): (error: unknown) => undefined {
  return (error) => {
    if (!(error instanceof postgres.PostgresError) || error.code !== code) throw error;
  };
}

/** A round is bounded, and holds one push of a tenant at most, so that its rows can be counted by tenant. */
function* inRounds(pushes: Push[]): Iterable<Push[]> {
  let round = new Map<string, Push>();
  let size = 0;
  for (const push of pushes) {
    if (round.has(push.tenant_id) || size >= LIMITS.metrics_points) {
      yield [...round.values()];
      [round, size] = [new Map(), 0];
    }
    round.set(push.tenant_id, push);
    size += push.points.length;
  }
  yield [...round.values()];
}

async function writeAsNew(db: Db, pushes: Push[]): Promise<Receipt[]> {
  await insertPoints(db, pushes);
  return pushes.map(({ points }) => ({ stored: points.length, duplicates: 0, conflicts: 0 }));
}

async function writeAmongRepeats(db: Db, pushes: Push[]): Promise<Receipt[]> {
  const stored = await countByTenant(sql(db)`
    with inserted as (${insertPoints(db, pushes)} on conflict do nothing returning tenant_id)
    select tenant_id, count(*) from inserted group by tenant_id`);

  // A statement of its own, which sees a row that a concurrent push committed while the insert waited for it.
  const repeated = pushes.filter(({ tenant_id, points }) => stored(tenant_id) < points.length);
  const conflicts = await countByTenant(
    repeated.length === 0 ? [] : sql(db)`
      select tenant_id, count(*) from (${pointRows(db, repeated)}) given
      where (
        select (kept.value, kept.choice) is distinct from (given.value, given.choice) from metric_points kept
        where (kept.tenant_id, kept.metric, kept.period, kept.mailbox_id, kept.dimension)
          = (given.tenant_id, given.metric, given.period, given.mailbox_id, given.dimension)
      )
      group by tenant_id`,
  );
  return pushes.map(({ tenant_id: id, points }) => ({
    stored: stored(id),
    duplicates: points.length - stored(id) - conflicts(id),
    conflicts: conflicts(id),
  }));
}

async function countByTenant(rows: Fragment | []): Promise<(tenantId: string) => number> {
  const counts = new Map<string, number>((await rows).map(({ tenant_id, count }) => [tenant_id, count]));
  return (tenantId) => counts.get(tenantId) ?? 0;
}

async function addPartitions(db: Db, pushes: Push[]): Promise<void> {
  const periods = new Set(pushes.flatMap(({ points }) => points.map(({ period }) => period / 1000)));
  await sql(db)`
    select add_metric_partition(week) from (
      select distinct date_trunc('week', to_timestamp(period), 'UTC') as week
      from unnest(${[...periods]}::bigint[]) as period order by week
    ) weeks`;
}
