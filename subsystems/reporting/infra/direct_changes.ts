import type { Fragment, Sql } from "@/adapters/database/connection.ts";
import type { DirectChange, DirectTotals } from "../usecase/ports.ts";
import { employee, largest, source } from "./source.ts";

function actorIn(run: Sql, column: string): Fragment {
  return run`coalesce(
    ${employee(run, column)}, (select name || ' (API key)' from api_keys where id = ${run(column)}), ${
    run(column)
  }
  )`;
}

export const directChanges = source<DirectChange, DirectTotals>({
  parts: (run, { range: { start, end } }) => [run`
    select sequence, at, action, actor, subject, details, (select id from accounts where id = subject) as account_id
    from audit_records where is_direct(action, outcome, channel, case_id, details) and at >= ${start} and at < ${end}`],
  order: "at desc, sequence desc",
  shown: (run) =>
    run`sequence, at, action, details, ${actorIn(run, "actor")} as actor,
      coalesce(${employee(run, "subject")}, (select name from api_keys where id = subject)) as subject_name`,
  totals(run) {
    const by = (column: string): Fragment =>
      run`select ${run(column)} as key, sum(count) as total from counts group by 1`;
    return run`
      with counts as (select actor, action, count(*) from selected group by 1, 2)
      select (select coalesce(sum(count), 0)::bigint from counts) as count,
        ${largest(run, by("actor"), actorIn(run, "key"))} as by_actor, ${
      largest(run, by("action"))
    } as by_action`;
  },
});
