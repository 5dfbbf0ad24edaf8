import type { VNode } from "preact";
import type { CaseList, ListedCase } from "@/subsystems/support/mod.ts";
import { Time } from "../Time.tsx";
import { CaseBadge } from "../cases/CaseBadge.tsx";
import { NewCaseButton } from "../cases/NewCaseButton.tsx";

/** The desk's first column: the viewer's open cases. */
export function CasesPane({ list, current }: { list: CaseList; current: ListedCase }): VNode {
  const cases = list.cases.map((one) => one.id === current.id ? current : one).filter((one) =>
    !one.closed_at
  );
  return (
    <nav class="pane narrow cases" aria-label="My open cases">
      <header>
        <h2>My open cases</h2>
        <NewCaseButton look="small" />
      </header>
      <div class="pane-body flush stack tight">
        <form role="search" action="/cases" aria-label="Cases">
          <input
            type="search"
            name="query"
            class="wide"
            aria-label="Search cases"
            placeholder="Search cases"
          />
        </form>
        <ul class="menu">
          {cases.map(({ id, number, account, ticket, opened_at, waiting }) => (
            <li key={id}>
              <a href={`/cases/${id}`} aria-current={id === current.id ? "page" : undefined}>
                <p class="truncate">
                  <strong>{account?.name ?? "No account yet"}</strong>
                </p>
                <small class="row between nowrap muted">
                  <span class="truncate">Case {number}{ticket && ` · ${ticket}`}</span>
                  <Time at={opened_at} format="relative" />
                </small>
                {waiting && <CaseBadge closed_at={null} waiting={waiting} />}
              </a>
            </li>
          ))}
        </ul>
        {cases.length === 0 && <p class="muted small center">You have no open cases.</p>}
      </div>
      <footer class="small">
        <a href="/cases">{list.next ? "More cases" : "All cases"}</a>
      </footer>
    </nav>
  );
}
