import { type Fragment, sql, write } from "@/adapters/database/connection.ts";
import type { Db } from "@/kernel/ports.ts";
import { type AccountFacts, withAccounts } from "@/subsystems/entitlement/mod.ts";
import type { ChangeRequest } from "../model/change.ts";
import type { DeskStore, NotedHappening, Stretch } from "../usecase/desk_ports.ts";
import { findCases } from "./case_search.ts";
import { selectChanges } from "./change_store.ts";

function isHappeningIn(db: Db, { case_id, after, through }: Stretch): Fragment {
  return sql(
    db,
  )`case_id = ${case_id} and sequence > ${after} and sequence <= ${through} and type = 'case_event'`;
}

/** Selects the ids that a stretch's happenings hold in one field. */
function mentioned(db: Db, stretch: Stretch, field: string): Fragment {
  return sql(db)`
    select distinct id as ${
    sql(db)(field)
  } from case_events, jsonb_extract_path_text(data, ${field}::text) as id
    where ${isHappeningIn(db, stretch)} and id is not null`;
}

export const deskStore: DeskStore = {
  cases: findCases,

  waitingChanges: (db, caseId, count) =>
    sql(db)<ChangeRequest[]>`
      ${selectChanges(db)}
      where c.case_id = ${caseId} and c.status in ('awaiting_confirmation', 'awaiting_approval')
      order by c.id limit ${count}`,

  mentionedChanges: (db, stretch) =>
    sql(db)<ChangeRequest[]>`${selectChanges(db)} where c.id = any(array(${
      mentioned(db, stretch, "change_id")
    }))`,

  async mentionedAccounts(db, stretch) {
    const rows = await withAccounts<{ account: AccountFacts }>(db, mentioned(db, stretch, "account_id"));
    return rows.map(({ account }) => account);
  },

  mentionedPeople: (db, stretch, organizationId) =>
    sql(db)<{ id: string; name: string }[]>`
      select id, name from employees
      where id = any(array(${mentioned(db, stretch, "actor")} union ${mentioned(db, stretch, "assignee_id")}))
      union all
      select p.id, coalesce(p.name, p.email collate "default")
      from people p join member_assignments r on r.person_id = p.id and r.ends_at is null
      where r.organization_id = ${organizationId} and p.id = any(array(${
      mentioned(db, stretch, "contact_id")
    }))`,

  async happenings(db, stretch) {
    const rows = await sql(db)<{ happening: NotedHappening }[]>`
      select e.data || jsonb_build_object('sequence', sequence, 'at', iso(e.at), 'note', h.note) as happening
      from case_events e left join case_handovers h using (case_id, sequence)
      where ${isHappeningIn(db, stretch)}
      order by sequence`;
    return rows.map(({ happening }) => happening);
  },

  async addHandover(transaction, caseId, note) {
    await write(transaction)`
      insert into case_handovers (case_id, sequence, note) select id, last_sequence, ${note} from cases where id = ${caseId}`;
  },
};
