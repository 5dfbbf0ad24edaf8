import * as z from "zod";
import type { Instant } from "@/kernel/time.ts";
import type { Catalogue } from "@/subsystems/product/mod.ts";
import { quotasAt, turningPointsAfter } from "./entitlements.ts";
import type { AccountFacts } from "./facts.ts";

/** Past this many instants, grants are left out, so a quota is then never too high. */
const MOST_FORESEEN = 100;

export const quotaChangeSchema = z.object({
  at: z.iso.datetime(),
  feature: z.string(),
  quota: z.union([z.int(), z.literal("unlimited")]),
});
export type QuotaChange = z.infer<typeof quotaChangeSchema>;

/** What each quota will become if nothing more is written, earliest first. */
export function quotaChangesAfter(
  catalogue: Catalogue,
  account: AccountFacts,
  instant: Instant,
): QuotaChange[] {
  const changes: QuotaChange[] = [];
  let before = quotasAt(catalogue, account, instant);
  function note(facts: AccountFacts, at: Instant): void {
    const after = quotasAt(catalogue, facts, at);
    for (const feature of new Set([...before.keys(), ...after.keys()])) {
      const quota = after.get(feature) ?? 0;
      if (quota !== (before.get(feature) ?? 0)) changes.push({ at, feature, quota });
    }
    before = after;
  }

  const points = [...new Set(turningPointsAfter(account, instant))];
  for (const at of points.slice(0, MOST_FORESEEN)) note(account, at);
  const cut = points[MOST_FORESEEN];
  if (cut) {
    const ungranted = { ...account, grants: [] };
    for (const at of [cut, ...turningPointsAfter(ungranted, cut)]) note(ungranted, at);
  }
  return changes;
}
