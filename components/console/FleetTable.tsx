import type { VNode } from "preact";
import type { Fleet, FleetEntry } from "@/subsystems/metrics/mod.ts";
import { type Column, Table } from "../Table.tsx";
import { formatNumber } from "../words.ts";
import { Ago, Rate, StatusBadges } from "./Status.tsx";

/** Each column sorts one way: with whatever most needs a look first. */
const COLUMNS: { label: string; sort?: Fleet["sort"]; number?: true }[] = [
  { label: "Tenant", sort: "name" },
  { label: "Status", sort: "attention" },
  { label: "Last pull", sort: "last_pull" },
  { label: "Settings" },
  { label: "Emails", sort: "volume", number: true },
  { label: "Poll gaps", sort: "poll_gaps", number: true },
  { label: "Correction rate", sort: "correction_rate", number: true },
];

export function fleetHref({ view, sort, query }: Pick<Fleet, "view" | "sort" | "query">): string {
  return `/tenants?${new URLSearchParams({ view, sort, ...query ? { query } : {} })}`;
}

export function FleetTable({ fleet }: { fleet: Fleet }): VNode {
  const columns = COLUMNS.map(({ sort, ...heading }): Column => {
    const order = sort === "name" || sort === "last_pull" ? "ascending" : "descending";
    return {
      ...heading,
      sort: sort && { href: fleetHref({ ...fleet, sort }), order: sort === fleet.sort ? order : undefined },
    };
  });
  return (
    <Table label="Tenants" columns={columns}>
      {fleet.tenants.items.map((entry) => (
        <tr key={entry.tenant_id}>
          <th scope="row">
            <a href={`/tenants/${entry.tenant_id}`}>{entry.name}</a>
          </th>
          <td>
            <StatusBadges health={entry} />
          </td>
          <td>
            <Ago at={entry.last_pull_at} />
          </td>
          <td class="nowrap">{versions(entry)}</td>
          <td class="number">{formatNumber(entry.figures?.volume)}</td>
          <td class="number">{formatNumber(entry.figures?.poll_gaps)}</td>
          <td class="number">
            <Rate figures={entry.figures} />
          </td>
        </tr>
      ))}
    </Table>
  );
}

function versions(
  { wanted_version: wanted, applied_version: applied, failed_version: failed }: FleetEntry,
): VNode {
  return (
    <>
      {applied === null ? "None applied" : `Version ${applied}`}
      {failed !== null && <span class="danger">, {failed} failed</span>}
      {wanted !== applied && wanted !== failed && <span class="muted">, {wanted} wanted</span>}
    </>
  );
}
