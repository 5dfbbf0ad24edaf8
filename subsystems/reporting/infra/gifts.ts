import { type Gift, type GiftTotals, NO_EMPLOYEE, PLAN } from "../usecase/ports.ts";
import { employee, largest, source } from "./source.ts";

export const gifts = source<Gift, GiftTotals>({
  // A change says who gave how many days, and when. A grant that no change made has to speak for itself.
  parts: (run, { range: { start, end } }) => [
    run`
      select id, settled_at as at, account_id,
        case kind when 'grant' then 'grant' when 'grant_extension' then 'extension' else given ->> 'source' end as kind,
        coalesce(nullif(given ->> 'feature', ''), ${PLAN} || (given ->> 'plan')) collate "C" as key,
        nullif((given -> 'quota')::integer, 0) as quota, (given -> 'days')::integer as days, confirmed_by as giver,
        confirmation -> 'answer' ->> 'status' = 'awaiting_approval' as approved, reason
      from change_requests, lateral (select confirmation -> 'attributes') attributes (given)
      where status = 'applied' and settled_at >= ${start} and settled_at < ${end} and (given -> 'days')::integer > 0`,
    run`
      select id, starts_at as at, account_id, 'grant' as kind, feature as key, quota,
        ceil(extract(epoch from coalesce(imported_until, ends_at) - starts_at) / 86400)::integer as days, granted_by as giver,
        false as approved, reason
      from grants where change_id is null and starts_at >= ${start} and starts_at < ${end}`,
  ],
  order: "at desc",
  shown: (run) =>
    run`at, kind, key, quota, days, reason, coalesce(${employee(run, "giver")}, ${NO_EMPLOYEE}) as giver,
      (select ${
      employee(run, "decided_by")
    } from approvals where change_id = r.id and r.approved) as approver`,
  totals(run) {
    const features = run`select key, days as total from sums where key is not null`;
    const givers = run`
      select case when giver like 'emp%' then giver else '' end as key, sum(days) as total
      from sums where giver is not null group by 1`;
    const reasons = run`
      select min(reason collate "C") as key, sum(days) as total from sums where reason is not null
      group by trim(regexp_replace(fold(reason), '\\s+', ' ', 'g'))`;
    // One pass gives all four sets of groups. The accounts' are then merged, since only their number is wanted.
    return run`
      with sums as (
        select key, giver, reason, count(account_id) as accounts, sum(count) as count, sum(days) as days,
          sum(approved) as approved
        from (
          select key, giver, reason, account_id, count(*), sum(days) as days,
            sum(days) filter (where approved) as approved
          from selected group by grouping sets ((key), (giver), (reason), (account_id))
        ) sets group by 1, 2, 3
      )
      select coalesce(sum(count), 0)::bigint as count, coalesce(sum(days), 0)::bigint as days,
        coalesce(sum(approved), 0)::bigint as days_approved, coalesce((select max(accounts) from sums), 0) as accounts,
        ${largest(run, features)} as by_feature, ${largest(run, reasons)} as by_reason,
        ${largest(run, givers, run`coalesce(${employee(run, "key")}, ${NO_EMPLOYEE})`)} as by_giver
      from sums where key is not null`;
  },
});
