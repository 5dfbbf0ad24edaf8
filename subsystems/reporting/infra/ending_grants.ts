import { type EndingGrant, type EndingTotals, NO_EMPLOYEE } from "../usecase/ports.ts";
import { employee, largest, source } from "./source.ts";

export const endingGrants = source<EndingGrant, EndingTotals>({
  // A grant ends by itself or, before that, with its subscription.
  parts: (run, { range: { start, end }, now }) => [
    run`
      select id, ends_at, account_id, feature, quota, reason, granted_by from grants g
      where revoked_at is null and expiry_recorded_at is null
        and ends_at > ${now} and ends_at >= ${start} and ends_at < ${end}
        and not exists (
          select from subscriptions s where s.id = g.subscription_id and s.ends_at < g.ends_at and s.ends_at < ${end}
        )`,
    run`
      select g.id, s.ends_at, g.account_id, g.feature, g.quota, g.reason, g.granted_by
      from subscriptions s join grants g on g.account_id = s.account_id and g.subscription_id = s.id
      where s.ends_at > ${now} and s.ends_at >= ${start} and s.ends_at < ${end} and g.ends_at > s.ends_at`,
  ],
  order: "ends_at, id",
  shown: (run) =>
    run`ends_at, feature, quota, reason, coalesce(${employee(run, "granted_by")}, ${NO_EMPLOYEE}) as giver`,
  totals(run) {
    const days = run`select left(iso(day), 10) as day, sum(count) from counts group by 1`;
    return run`
      with counts as (
        select date_bin('1 day', ends_at, '2000-01-01Z') as day, feature, count(*) from selected group by 1, 2
      )
      select (select coalesce(sum(count), 0)::bigint from counts) as count,
        (select coalesce(json_object_agg(day, sum), '{}') from (${days}) days) as by_day,
        ${
      largest(run, run`select feature as key, sum(count) as total from counts group by 1`)
    } as by_feature`;
  },
});
