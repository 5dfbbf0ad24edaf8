/** The sweep's part: it refreshes each tenant's figures, and makes the open alerts match what holds now. */
import * as z from "zod";
import { idSchema, newId } from "@/kernel/ids.ts";
import { LIMITS } from "@/kernel/limits.ts";
import { action, machine } from "@/kernel/templates.ts";
import { DAY, plus } from "@/kernel/time.ts";
import type { UseCase, Work } from "@/kernel/use_case.ts";
import { figuresOf, occasionAt } from "../model/figures.ts";
import {
  type Alert,
  ALERT_KINDS,
  type AlertKind,
  healthAt,
  isWidespread,
  quietBefore,
  tooManyFor,
} from "../model/health.ts";
import { LATEST_DAYS } from "../model/payload.ts";
import type { Stores } from "./ports.ts";

/**
 * Brings the figures of the next batch of tenants up to date, and gives the last one's id if more may follow. Figures
 * can be made again at will, so it is not recorded.
 */
export function refreshFigures({ totals, vitals }: Stores): UseCase<string | undefined> {
  return machine({
    action: "fleet.refresh",
    permission: "tenants.read",
    input: z.strictObject({ after: idSchema.optional() }),
    async answer({ db, now, config }, { after }) {
      if (!after) await vitals.notePulls(db);
      const occasion = occasionAt(config, now);
      const { roles, until, basis } = occasion;
      const batch = await totals.freshness(db, occasion, after, LIMITS.sweep_batch);
      const stale = batch.filter(({ fresh }) => !fresh).map(({ tenant_id }) => tenant_id);
      if (stale.length) {
        const byTenant = Map.groupBy(
          await totals.days(db, roles, stale, until),
          ({ tenant_id }) => tenant_id,
        );
        const rows = stale.map((tenant_id) => {
          const days = byTenant.get(tenant_id) ?? [];
          return {
            tenant_id,
            figures: figuresOf(days),
            basis,
            points: days.reduce((sum, day) => sum + day.points, 0),
          };
        });
        await vitals.saveFigures(db, rows, now);
      }
      return batch[LIMITS.sweep_batch - 1]?.tenant_id;
    },
  });
}

/** Gives the tenants for which an alert may have to be raised or cleared. */
export function surveyTenants({ alerts }: Stores): UseCase<string[]> {
  return machine({
    action: "fleet.survey",
    permission: "tenants.read",
    input: z.strictObject({}),
    answer: ({ db, now }) => alerts.outOfStep(db, quietBefore(now)),
  });
}

/** Gives the number of alerts raised or cleared. */
export function reviewTenants(stores: Stores): UseCase<number> {
  return action({
    action: "alerts.review",
    permission: "tenants.read",
    input: z.strictObject({ tenant_ids: z.array(idSchema).max(LIMITS.sweep_batch) }),
    lock: ({ db }) => stores.alerts.lock(db).then(() => ({})),
    async execute(work, { tenant_ids }) {
      const [tenants, open] = await Promise.all([
        stores.vitals.byIds(work.db, tenant_ids),
        stores.alerts.open(work.db, tenant_ids),
      ]);
      const moved = tenants.flatMap((tenant) =>
        reconcile(
          work,
          tenant,
          open.filter(({ tenant_id }) => tenant_id === tenant.tenant_id),
          healthAt(tenant, work.now).findings.map(({ kind }) => kind),
        )
      );
      return save(stores, work, moved);
    },
  });
}

export function reviewFleet(stores: Stores): UseCase<number> {
  return action({
    action: "alerts.review",
    permission: "tenants.read",
    input: z.strictObject({}),
    lock: ({ db }) => stores.alerts.lock(db).then(() => ({})),
    async execute(work) {
      const [open, affected] = await Promise.all([
        stores.alerts.openForFleet(work.db),
        stores.alerts.countOpen(work.db),
      ]);
      const connected = await stores.vitals.countConnected(
        work.db,
        tooManyFor(Math.max(0, ...Object.values(affected))),
      );
      const holding = ALERT_KINDS.filter((kind) => isWidespread(affected[kind] ?? 0, connected));
      return save(stores, work, reconcile(work, { tenant_id: null, account_id: null }, open, holding));
    },
  });
}

/** Records and announces each alert that must be raised or cleared, and gives them. */
function reconcile(
  work: Work,
  { tenant_id, account_id }: { tenant_id: string | null; account_id: string | null },
  open: Alert[],
  holding: AlertKind[],
): Alert[] {
  const cleared = open.filter(({ kind }) => !holding.includes(kind))
    .map((alert) => ({ ...alert, cleared_at: work.now }));
  const raised = holding.filter((kind) => !open.some((alert) => alert.kind === kind))
    .map((kind) => ({ id: newId("alert"), tenant_id, kind, raised_at: work.now, cleared_at: null }));
  const moved = [...cleared, ...raised];
  for (const { id: alert_id, kind, cleared_at } of moved) {
    const details = { alert_id, tenant_id, kind };
    work.record(cleared_at ? "alert.clear" : "alert.raise", { subject: account_id, details });
    work.publish({
      topic: "tenant.alert",
      payload: { ...details, account_id, state: cleared_at ? "cleared" : "raised" },
    });
  }
  return moved;
}

async function save({ alerts }: Stores, work: Work, moved: Alert[]): Promise<number> {
  if (moved.length) await alerts.save(work.db, moved);
  else work.unchanged();
  return moved.length;
}

/** Drops the weeks that lie wholly before the retention period, and gives their number. */
export function dropOldPoints({ points }: Stores): UseCase<number> {
  return action({
    action: "metrics.drop",
    permission: "system.expire",
    input: z.strictObject({ retention_days: z.int().min(LATEST_DAYS) }),
    async execute(work, { retention_days }) {
      const partitions = await points.dropWeeks(
        work.db,
        plus(work.now, -retention_days * DAY),
        LIMITS.sweep_batch,
      );
      if (partitions.length === 0) work.unchanged();
      work.note({ details: { retention_days, partitions } });
      return partitions.length;
    },
  });
}
