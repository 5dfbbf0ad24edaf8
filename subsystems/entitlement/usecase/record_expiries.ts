import * as z from "zod";
import { LIMITS } from "@/kernel/limits.ts";
import { action } from "@/kernel/templates.ts";
import type { UseCase } from "@/kernel/use_case.ts";
import type { GrantStore } from "./ports.ts";

/**
 * Puts on record the grants that have run out, and gives their number. They stopped counting at their own instant,
 * so this changes no entitlement and leaves account versions alone.
 */
export function recordExpiries(grants: GrantStore): UseCase<number> {
  return action({
    action: "grants.sweep",
    permission: "system.expire",
    input: z.strictObject({}),
    async execute(work) {
      const expired = await grants.claimExpired(work.db, work.now, LIMITS.sweep_batch);
      if (expired.length === 0) work.unchanged();
      for (const { id, account_id, feature, ends_at } of expired) {
        work.record("grant.expire", { subject: account_id, details: { grant_id: id, feature, ends_at } });
        work.publish({ topic: "grant.expired", payload: { account_id, grant_id: id, feature } });
      }
      return expired.length;
    },
  });
}
