import { type Fragment, sql } from "@/adapters/database/connection.ts";
import type { Db } from "@/kernel/ports.ts";
import type { StoredEvent } from "../model/events.ts";
import { SEEN } from "../model/prompt.ts";
import type { LogReader } from "../usecase/ports.ts";

/** A turn's events are all about every account that any of them names. */
async function storedEvents(db: Db, events: Fragment): Promise<StoredEvent[]> {
  const rows = await sql(db)<{ data: object }[]>`
    select sequence, at, type, data, coalesce(
      (select account_ids from turns t where t.case_id = e.case_id and t.id = e.data ->> 'turn'),
      array_remove(array[data ->> 'account_id'], null)
    ) as about
    from (${events}) e order by sequence`;
  return rows.map(({ data, ...row }) => ({ ...data, ...row } as StoredEvent));
}

export const logReader: LogReader = {
  after: (db, caseId, sequence, count) =>
    storedEvents(
      db,
      sql(db)`
        select * from case_events where case_id = ${caseId} and sequence > ${sequence}
        order by sequence limit ${count}`,
    ),

  forModel(db, caseId, through) {
    const latest = (count: number, condition: Fragment): Fragment =>
      sql(db)`(
        select * from case_events
        where case_id = ${caseId} and sequence between ${
        through - SEEN.within
      } and ${through} and ${condition}
        order by sequence desc limit ${count}
      )`;
    const said = sql(db)`(type = 'reply' or type = 'message' and data ->> 'text' not like '/%')`;
    return storedEvents(
      db,
      sql(db)`
        ${latest(SEEN.messages, said)}
        union all ${latest(SEEN.happenings, sql(db)`type = 'case_event'`)}
        union all ${latest(SEEN.results, sql(db)`type = 'tool_result' and data -> 'ok' = 'true'`)}`,
    );
  },
};
