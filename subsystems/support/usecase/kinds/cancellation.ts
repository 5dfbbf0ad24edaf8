import * as z from "zod";
import { Refusal, refuse, type Result } from "@/kernel/result.ts";
import type { Instant } from "@/kernel/time.ts";
import {
  type AccountFacts,
  billedElsewhere,
  effectiveInstant,
  runningAt,
  subscriptionStore,
} from "@/subsystems/entitlement/mod.ts";
import { type ChangeKind, changeKind } from "./change_kind.ts";
import { accountDiff, lapsed, unsubscribed } from "./subscription_effects.ts";

export const cancellation: ChangeKind = changeKind({
  kind: "cancellation",
  title: "Cancel the subscription",
  description: "End the account's subscription, with its add-ons and grants, now or at the end of its term.",
  permission: "changes.cancel",
  // Ending a subscription gives nothing away.
  duringHold: true,
  fields: z.strictObject({
    when: z.enum(["now", "term_end"]).describe("Whether it ends now, or when the running term does."),
  }),

  plan(scope, account, { when }) {
    const billed = billedElsewhere(account, scope.now);
    if (billed) return billed;
    const now = effectiveInstant(account, scope.now);
    const end = unsubscribed(account, now) ?? (when === "now" ? now : termEnd(account, now));
    if (end instanceof Refusal) return end;
    const subscription = account.subscription!;
    if (subscription.ends_at && subscription.ends_at <= end) {
      return refuse("adds_nothing", "The subscription is already canceled, and ends by then.");
    }
    return {
      summary: `Cancel the subscription ${when === "now" ? "now" : "at the end of its term"}`,
      diff: [
        {
          name: "subscription_ends",
          label: "Subscription ends",
          before: subscription.ends_at ?? "not set",
          after: when === "now" ? "now" : end,
        },
        ...accountDiff(scope, account, { ...account, subscription: { ...subscription, ends_at: end } }),
      ],
      async apply({ db }) {
        await subscriptionStore.setEnd(db, subscription.id, end);
        return { subscription_id: subscription.id, ends_at: end };
      },
    };
  },
});

/** Where a trial lies over the standing term, the later of their ends. */
function termEnd(account: AccountFacts, now: Instant): Result<Instant> {
  const ends = runningAt(account, account.terms, now).map(({ ends_at }) => ends_at);
  return lapsed(account, now) ?? (ends.includes(null) ? refuse("term_has_no_end") : ends.sort().at(-1)!);
}
