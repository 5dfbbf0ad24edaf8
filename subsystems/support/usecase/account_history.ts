import * as z from "zod";
import { idSchema } from "@/kernel/ids.ts";
import { LIMITS } from "@/kernel/limits.ts";
import { pageFields, type PageRequest } from "@/kernel/paging.ts";
import { read } from "@/kernel/templates.ts";
import { covers } from "@/kernel/time.ts";
import type { Scope, UseCase } from "@/kernel/use_case.ts";
import { type AccountFacts, effectiveInstant, loadAccount } from "@/subsystems/entitlement/mod.ts";
import { catalogueOf, nameIn } from "@/subsystems/product/mod.ts";
import { changeNamesSchema, changeSchema } from "../model/change.ts";
import { periodSchema, type StoredPeriod } from "../model/period.ts";
import { grantInWords } from "./kinds/grant_effects.ts";
import type { Stores } from "./ports.ts";

/** Both lists run from the newest. `next` pages the changes; the periods are the latest 200. */
export const accountHistorySchema = z.object({
  periods: z.array(periodSchema),
  changes: z.array(changeSchema.extend(changeNamesSchema.shape)),
  next: z.string().nullable(),
});
export type AccountHistory = z.infer<typeof accountHistorySchema>;

export function accountHistory(stores: Stores): UseCase<AccountHistory> {
  return read({
    action: "account.history",
    permission: "accounts.read",
    input: z.strictObject({ account_id: idSchema, ...pageFields }),
    load: (scope, { account_id }) => loadAccount(scope, account_id),
    answer(scope, page, { account }) {
      scope.settle();
      return historyOf(stores, scope, account, page);
    },
  });
}

export async function historyOf(
  stores: Stores,
  scope: Scope,
  account: AccountFacts,
  { after, limit }: PageRequest,
): Promise<AccountHistory> {
  const [periods, found] = await Promise.all([
    stores.records.periods(scope.db, account.id, LIMITS.page_size),
    stores.changes.ofAccount(scope.db, account.id, after, limit + 1),
  ]);
  const changes = found.slice(0, limit);
  const now = effectiveInstant(account, scope.now);
  return accountHistorySchema.parse({
    periods: periods.map((period) => ({
      ...period,
      label: labelOf(scope, period),
      state: period.revoked
        ? "revoked"
        : covers(period, now)
        ? "running"
        : period.starts_at > now
        ? "upcoming"
        : "ended",
    })),
    changes: changes.map((change) => ({ ...change, ...change.names })),
    next: found.length > limit ? changes.at(-1)!.id : null,
  });
}

function labelOf(scope: Scope, { kind, key, quota }: StoredPeriod): string {
  if (kind === "hold") return "On hold";
  if (kind === "grant") return grantInWords(scope, { feature: key, quota });
  const { plans, addons } = catalogueOf(scope.config);
  return nameIn(kind === "term" ? plans : addons, key);
}
