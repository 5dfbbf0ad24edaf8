import { sql, write } from "@/adapters/database/connection.ts";
import type { PersonRow } from "../model/formats.ts";
import type { Stage } from "../usecase/ports.ts";
import { insertRows } from "./insert_rows.ts";

/** A temporary table: it writes no log, nobody else sees it, and it goes with the transaction. */
export const stage: Stage = {
  async open(db) {
    await write(db)`
      create temporary table staged_rows (
        number integer not null, account text collate "C" not null, email text collate "C", name text collate "C",
        content text not null
      ) on commit drop`;
  },

  add: (db, rows) =>
    insertRows(
      db,
      "staged_rows",
      rows.map(({ row, account, values }) => {
        const { email, name } = values as Partial<PersonRow> | null ?? {};
        return { number: row, account, email, name: email && name, content: JSON.stringify(values) };
      }),
    ),

  async lockAccounts(db) {
    await write(db)`
      select count(*) from (
        select from accounts where external_id in (select account from staged_rows) order by id for no key update
      ) locked`;
  },

  conflictingNames: (db, most) =>
    sql(db)`
      select number as row, earlier from (
        select number, name, first_value(number) over person as earlier, first_value(name) over person as first_name
        from staged_rows
        where name is not null
          and email in (select email from staged_rows group by email having min(name) <> max(name))
        window person as (partition by email order by number)
      ) named where name <> first_name order by number limit ${most}`,

  async *batches(db, size) {
    // The driver's own cursors keep the connection to themselves, and the caller writes between batches.
    await write(db)`
      declare staged no scroll cursor for select number, account, content from staged_rows order by account, number`;
    // Tables can now grow from nothing to millions of rows. A plan that scans one because it was small, such as
    // this connection may have kept for a foreign key, would then be run for every row.
    await write(db)`select set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)`;
    await write(db)`discard plans`;
    for (let full = true; full;) {
      const rows = await sql(db).unsafe(`fetch ${size} from staged`).values();
      if (rows.length) {
        yield rows.map(([row, account, content]) => ({ row, account, values: JSON.parse(content) }));
      }
      full = rows.length === size;
    }
    await write(db)`close staged`;
  },
};
