import * as z from "zod";
import { afterSchema, type Page, pageFields, type PageRequest, scanPage } from "@/kernel/paging.ts";
import { holds } from "@/kernel/principal.ts";
import { read } from "@/kernel/templates.ts";
import type { Scope, UseCase } from "@/kernel/use_case.ts";
import { isReadable, searchTextSchema } from "@/subsystems/entitlement/mod.ts";
import { type Alert, type Health, healthAt, quietBefore } from "../model/health.ts";
import { FLEET_SORTS, FLEET_VIEWS, type FleetKey, type FleetQuery, type Stores } from "./ports.ts";

const NEVER_CONNECTED_SHOWN = 5;

export interface FleetEntry extends Health {
  name: string;
}

export interface Fleet extends Omit<FleetQuery, "quiet_before"> {
  tenants: Page<FleetEntry>;
  /** The first few, beside the first page of those that have connected. */
  never_connected: Page<FleetEntry> | null;
  /** Open alerts about the whole fleet. They count every tenant, so only those who run it are shown them. */
  alerts: Alert[];
}

const KEY = /^(-?\d{1,21}(?:\.\d{1,20})?(?:e\+\d\d)?)~(\w{1,100})$/;

function keyOf(text: string | undefined): FleetKey | undefined {
  const parts = KEY.exec(text ?? "");
  return parts ? { rank: Number(parts[1]), tenant_id: parts[2]! } : undefined;
}

/** Links and versions are as they are now; the figures are those of the last sweep. */
export function listFleet({ vitals, alerts }: Stores): UseCase<Fleet> {
  function list(scope: Scope, query: FleetQuery, request: PageRequest): Promise<Page<FleetEntry>> {
    return scanPage(scope, request, {
      fetch: (after, count) => vitals.fleet(scope.db, query, keyOf(after), count),
      key: ({ rank, tenant_id }) => `${rank}~${tenant_id}`,
      show: (rows) =>
        rows.map(({ rank: _, account, ...row }) =>
          isReadable(scope, account) ? { ...healthAt(row, scope.now), name: account.name } : undefined
        ),
    });
  }

  return read({
    action: "fleet.list",
    permission: "tenants.read",
    input: z.strictObject({
      view: z.enum(FLEET_VIEWS).default("connected"),
      sort: z.enum(FLEET_SORTS).default("attention"),
      query: searchTextSchema.optional(),
      after: afterSchema(KEY),
      limit: pageFields.limit,
    }),
    async answer(scope, { after, limit, ...asked }) {
      const query = { ...asked, quiet_before: quietBefore(scope.now) };
      const [tenants, never_connected, open] = await Promise.all([
        list(scope, query, { after, limit }),
        asked.view === "connected" && !after
          ? list(scope, { ...query, view: "never_connected", sort: "name" }, { limit: NEVER_CONNECTED_SHOWN })
          : null,
        holds(scope.principal, "tenants.manage") ? alerts.openForFleet(scope.db) : [],
      ]);
      const shown = [...tenants.items, ...never_connected?.items ?? []];
      scope.note({ participants: shown.map(({ account_id }) => account_id) });
      return { ...asked, tenants, never_connected, alerts: open };
    },
  });
}

/** Admits whoever may provision to the page that does it. */
export function beginProvisioning(): UseCase<{ query?: string }> {
  return read({
    action: "fleet.begin_provisioning",
    permission: "tenants.provision",
    input: z.strictObject({ query: searchTextSchema.optional() }),
    answer: (_scope, input) => input,
  });
}
