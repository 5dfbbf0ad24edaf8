/** A report says once which rows it is made of. Its list, its totals and its accounts are all read from that. */
import { type Fragment, type Sql, sql } from "@/adapters/database/connection.ts";
import { MOST_GROUPS } from "../model/tally.ts";
import type { OfAccount, Selection, Source } from "../usecase/ports.ts";

interface Queries {
  /** Each query gives some of the rows, with an `account_id`. A column that a reader leaves out costs nothing. */
  parts(run: Sql, selection: Selection): Fragment[];
  /** One that an index gives each part. */
  order: string;
  /** The columns of a listed row `r`. */
  shown(run: Sql): Fragment;
  /** One row, with a `count`, from the table `selected`. */
  totals(run: Sql): Fragment;
}

export function source<Row, Totals>({ parts, order, shown, totals }: Queries): Source<Row, Totals> {
  function selected(run: Sql, selection: Selection, ofEach: Fragment = run``): Fragment {
    const { accounts } = selection;
    const readable = accounts
      ? run`where account_id is null or account_id in (select unnest(${accounts}::text[]))`
      : run``;
    return parts(run, selection).map((part) => run`(select * from (${part}) part ${readable} ${ofEach})`)
      .reduce((all, part) => run`${all} union all ${part}`);
  }

  return {
    async accounts(db, selection, most) {
      const rows = await sql(db)`
        select distinct account_id from (${
        selected(sql(db), selection)
      }) r where account_id is not null limit ${most}`;
      return rows.map(({ account_id }) => account_id);
    },

    rows(db, selection, most) {
      const run = sql(db);
      const ordered = run`order by ${run.unsafe(order)}`;
      const first = run`${ordered} limit ${most}`;
      return run<(Row & OfAccount)[]>`
        select ${shown(run)}, account_id, account, external_id
        from (select * from (${selected(run, selection, first)}) parts ${first}) r left join lateral (
          select o.name as account, external_id from accounts a join organizations o on o.id = a.organization_id
          where a.id = r.account_id offset 0
        ) named on true
        ${ordered}`;
    },

    async totals(db, selection) {
      const run = sql(db);
      const [row] = await run<[Totals & { count: number }]>`
        with selected as not materialized (${selected(run, selection)}) select * from (${
        totals(run)
      }) totals`;
      return row;
    },
  };
}

/** The `Group`s of a query's `key` and `total`. `named` can put something else in place of the few keys that remain. */
export function largest(run: Sql, totals: Fragment, named: Fragment = run`key`): Fragment {
  return run`(
    select coalesce(json_agg(json_build_object('key', ${named}, 'merged', merged, 'total', total) order by place), '[]')
    from (
      select least(place, ${MOST_GROUPS}) as place, min(key) as key, count(*) as merged, sum(total) as total
      from (select *, row_number() over (order by total desc, key collate "C") as place from (${totals}) totals) placed
      group by 1
    ) groups
  )`;
}

/** The name of the employee whose id is in a column, if it is an employee's. */
export function employee(run: Sql, column: string): Fragment {
  return run`(select name from employees where employees.id = ${run(column)})`;
}
