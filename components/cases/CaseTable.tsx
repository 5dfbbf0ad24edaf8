import type { VNode } from "preact";
import type { ListedCase } from "@/subsystems/support/mod.ts";
import { Table } from "../Table.tsx";
import { Time } from "../Time.tsx";
import { CaseBadge } from "./CaseBadge.tsx";

export function CaseTable({ cases }: { cases: readonly ListedCase[] }): VNode {
  return (
    <Table label="Cases" columns={["Case", "Account", "Status", "Ticket", "Assignee", "Opened", "Summary"]}>
      {cases.map(({ id, number, account, closed_at, waiting, ticket, assignee, opened_at, summary }) => (
        <tr key={id}>
          <th scope="row" class="nowrap">
            <a href={`/cases/${id}`}>Case {number}</a>
          </th>
          <td>{account?.name ?? <span class="muted">No account yet</span>}</td>
          <td>
            <CaseBadge closed_at={closed_at} waiting={waiting} />
          </td>
          <td>{ticket}</td>
          <td class="nowrap">{assignee.name}</td>
          <td>
            <Time at={opened_at} format="relative" />
          </td>
          <td>
            {summary && <p class="excerpt muted">{summary}</p>}
          </td>
        </tr>
      ))}
    </Table>
  );
}
