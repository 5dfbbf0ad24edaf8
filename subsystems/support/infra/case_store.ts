import { type Fragment, one, sql, write } from "@/adapters/database/connection.ts";
import { anyOf, merged } from "@/adapters/database/merged.ts";
import type { Db } from "@/kernel/ports.ts";
import { accountStore } from "@/subsystems/account/mod.ts";
import { withAccounts } from "@/subsystems/entitlement/mod.ts";
import type { Case } from "../model/case.ts";
import type { CaseRow, CaseStore } from "../usecase/ports.ts";

/** Runs `select … from cases` with the given conditions, order and limit. */
export function caseRows(db: Db, clauses: Fragment): Promise<CaseRow[]> {
  const cases = sql(db)`
    select *, (select name from employees where id = assignee_id) as assignee_name,
      case when closed_at is null then (
        select max(status) from change_requests
        where case_id = cases.id and status in ('awaiting_confirmation', 'awaiting_approval')
      ) end as waiting
    from cases ${clauses}`;
  return withAccounts(db, cases);
}

/** `id` may be a subquery. */
export function lockCaseRow(transaction: Db, id: string | Fragment): Promise<Case | undefined> {
  return one(sql(transaction)<Case[]>`select * from cases where id = ${id} for no key update`);
}

export const caseStore: CaseStore = {
  async insert(db, supportCase) {
    await write(db)`insert into cases ${sql(db)(supportCase)}`;
  },

  byId: merged((db, ids) => caseRows(db, sql(db)`where id = ${anyOf(db, ids)}`), ({ id }) => id),

  lock: lockCaseRow,

  // One round trip: each statement starts when the one before it has its lock.
  async lockWithSubject(transaction, id) {
    const [locked, , row] = await Promise.all([
      lockCaseRow(transaction, id),
      accountStore.lock(transaction, sql(transaction)`(select account_id from cases where id = ${id})`),
      caseStore.byId(transaction, id),
    ]);
    return locked && row;
  },

  async update(transaction, id, fields) {
    await write(transaction)`update cases set ${sql(transaction)(fields)} where id = ${id}`;
  },
};
