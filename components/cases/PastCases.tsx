import type { VNode } from "preact";
import type { ListedCase } from "@/subsystems/support/mod.ts";
import { Time } from "../Time.tsx";
import { CaseBadge } from "./CaseBadge.tsx";

/** An account's cases with their summaries. One is a link only for those who may open it. */
export function PastCases({ cases }: { cases: readonly ListedCase[] }): VNode {
  if (cases.length === 0) return <p class="muted small">There are no cases to show.</p>;
  return (
    <ul class="list small">
      {cases.map(({ id, number, ticket, summary, opened_at, closed_at, waiting, assignee, readable }) => (
        <li key={id}>
          <div class="row between">
            <span class="row">
              {readable ? <a href={`/cases/${id}`}>Case {number}</a> : <strong>Case {number}</strong>}
              {!closed_at && <CaseBadge closed_at={closed_at} waiting={waiting} />}
            </span>
            <span class="muted">
              <Time at={opened_at} format="date" />
            </span>
          </div>
          {summary && <p class="prewrap">{summary}</p>}
          <p class="muted">{assignee.name}{ticket && ` · Ticket ${ticket}`}</p>
        </li>
      ))}
    </ul>
  );
}
