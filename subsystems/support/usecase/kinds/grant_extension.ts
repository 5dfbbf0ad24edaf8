import * as z from "zod";
import { idSchema } from "@/kernel/ids.ts";
import { Refusal, refuse } from "@/kernel/result.ts";
import { DAY, daysInWords, plus } from "@/kernel/time.ts";
import { grantedDaysAt, grantedQuotaAt, grantStore, lengthInDays } from "@/subsystems/entitlement/mod.ts";
import { type ChangeKind, changeKind, daysSchema } from "./change_kind.ts";
import { grantInWords, runningGrant } from "./grant_effects.ts";
import { lapsed } from "./subscription_effects.ts";

export const grantExtension: ChangeKind = changeKind({
  kind: "grant_extension",
  title: "Extend a grant",
  description: "Make a running grant last more days.",
  permission: "changes.grant",
  fields: z.strictObject({
    grant_id: idSchema.describe("One of the account's running grants."),
    days: daysSchema.describe("How many days to add to its end."),
  }),

  plan(scope, account, { grant_id, days }) {
    const grant = runningGrant(scope, account, grant_id);
    if (grant instanceof Refusal) return grant;
    const refusal = lapsed(account, scope.now);
    if (refusal) return refusal;
    const subscriptionEnd = account.subscription!.ends_at;
    if (subscriptionEnd && subscriptionEnd <= grant.ends_at) {
      return refuse("adds_nothing", "The subscription is canceled, and ends before the grant does.");
    }
    const { feature } = grant;
    const length = lengthInDays([grant]);
    const label = grantInWords(scope, grant);
    return {
      summary: `Extend the grant of ${label} by ${daysInWords(days)}`,
      diff: [{ name: feature, label, before: daysInWords(length), after: daysInWords(length + days) }],
      attributes: {
        feature,
        days,
        total_days: days + grantedDaysAt(account, feature, scope.now),
        quota: grant.quota ?? 0,
        total_quota: grantedQuotaAt(account, feature, scope.now),
      },
      async apply({ db }) {
        const ends_at = plus(grant.ends_at, days * DAY);
        await grantStore.extend(db, grant_id, ends_at);
        return { grant_id, ends_at };
      },
    };
  },
});
