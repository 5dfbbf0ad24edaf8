import * as z from "zod";
import { loadMetrics } from "@/demo/metrics.ts";
import { LIMITS } from "@/kernel/limits.ts";
import { orThrow } from "@/kernel/result.ts";
import { SYSTEM_IDENTITIES } from "@/subsystems/internal_identity/mod.ts";
import { LATEST_DAYS, metricCatalogueOf, metrics, metricStores, monitor } from "@/subsystems/metrics/mod.ts";
import { tenantReports } from "@/subsystems/support/mod.ts";
import type { Area } from "../area.ts";
import { promptly } from "../promptly.ts";
import { parseEnvironment, wholeNumber } from "../settings.ts";
import { callAs, type System } from "../system.ts";

const variables = z.object({
  COUNTERSIGN_METRICS_RETENTION_DAYS: wholeNumber(LATEST_DAYS, 36_500).optional(),
});

function retentionDays({ settings }: System): number | undefined {
  return parseEnvironment(variables, settings.env).COUNTERSIGN_METRICS_RETENTION_DAYS;
}

async function passOnReports(system: System, tenant_id: string): Promise<void> {
  orThrow(await tenantReports.record(await callAs(system, SYSTEM_IDENTITIES.monitor), { tenant_id }));
}

/** For a push that reports a version. Each takes a connection, so a whole fleet's go two at a time. */
export function passOnReportsSoon(system: System, tenantId: string): void {
  promptly(system, "tenant_reports", 2, () => passOnReports(system, tenantId));
}

/** Goes through the whole fleet, a batch at a time, so it leaves nothing for another run. */
async function refreshFigures(system: System): Promise<number> {
  const call = await callAs(system, SYSTEM_IDENTITIES.monitor);
  let after: string | undefined;
  do {
    after = orThrow(await monitor.refreshFigures(call, { after }));
  } while (after && !system.stopping.aborted);
  return 0;
}

/** Gives the number of alerts raised or cleared. */
async function reviewAlerts(system: System): Promise<number> {
  const call = await callAs(system, SYSTEM_IDENTITIES.monitor);
  const waiting = orThrow(await monitor.surveyTenants(call, {}));
  let moved = 0;
  while (waiting.length && !system.stopping.aborted) {
    moved += orThrow(
      await monitor.reviewTenants(call, { tenant_ids: waiting.splice(0, LIMITS.sweep_batch) }),
    );
  }
  return moved + orThrow(await monitor.reviewFleet(call, {}));
}

/** Tenants' metrics, their health and alerts, and the Console. */
export const fleet: Area = {
  links: [{ href: "/tenants", label: "Console", permissions: ["tenants.read"] }],
  sections: [metricCatalogueOf],
  checkSettings: retentionDays,
  loadDemo: loadMetrics,

  stages: [
    {
      name: "tenant_reports",
      async run(system) {
        const tenantIds = await metricStores.versions.tenantsWithUntold(
          system.runtime.db,
          LIMITS.sweep_batch,
        );
        for (const id of tenantIds) await passOnReports(system, id);
        return tenantIds.length;
      },
    },
    { name: "tenant_figures", run: refreshFigures },
    { name: "tenant_alerts", run: reviewAlerts },
    {
      name: "metric_retention",
      async run(system) {
        const retention_days = retentionDays(system);
        if (!retention_days) return 0;
        return orThrow(
          await metrics.dropOld(await callAs(system, SYSTEM_IDENTITIES.expiry), { retention_days }),
        );
      },
    },
  ],
};
