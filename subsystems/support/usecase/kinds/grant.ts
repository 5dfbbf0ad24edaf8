import * as z from "zod";
import { entryOf } from "@/kernel/config.ts";
import { keySchema, newId } from "@/kernel/ids.ts";
import { refuse } from "@/kernel/result.ts";
import { DAY, daysInWords, plus } from "@/kernel/time.ts";
import {
  effectiveInstant,
  type Grant,
  grantedDaysAt,
  grantedQuotaAt,
  grantStore,
} from "@/subsystems/entitlement/mod.ts";
import { catalogueOf } from "@/subsystems/product/mod.ts";
import { unknownFeature } from "../explain.ts";
import { type ChangeKind, changeKind, daysSchema } from "./change_kind.ts";
import { featureDiff, grantInWords, heldWithoutHold } from "./grant_effects.ts";
import { lapsed, lastsDiff } from "./subscription_effects.ts";

export const grant: ChangeKind = changeKind({
  kind: "grant",
  title: "Grant",
  description: "Give the account one feature, or extra quota of a metered feature, for a number of days.",
  permission: "changes.grant",
  fields: z.strictObject({
    feature: keySchema.describe("The feature to give."),
    days: daysSchema.describe("How many days it lasts, counted from when it is applied."),
    quota: z.int().min(1).max(1_000_000_000).optional().describe(
      "How much to add. Only for a metered feature.",
    ),
  }),

  plan(scope, account, { feature, days, quota }) {
    const catalogue = catalogueOf(scope.config);
    const declared = entryOf(catalogue.features, feature);
    if (!declared) return unknownFeature(catalogue);
    if (declared.metered && !quota) {
      return refuse("invalid_input", `quota: say how much to add to ${declared.name}.`);
    }
    if (!declared.metered && quota) return refuse("invalid_input", `quota: ${declared.name} is not metered.`);
    const now = effectiveInstant(account, scope.now);
    const refusal = lapsed(account, now);
    if (refusal) return refusal;

    const given: Grant = {
      id: newId("grant"),
      subscription_id: account.subscription!.id,
      feature,
      quota: quota ?? null,
      starts_at: now,
      ends_at: plus(now, days * DAY),
    };
    const after = heldWithoutHold(scope, { ...account, grants: [...account.grants, given] });
    const diff = featureDiff(scope, heldWithoutHold(scope, account), after);
    if (diff.length === 0) {
      return refuse(
        "adds_nothing",
        `The account already has ${declared.metered ? "unlimited " : ""}${declared.name}.`,
      );
    }
    return {
      summary: `Grant ${grantInWords(scope, given)} for ${daysInWords(days)}`,
      diff: [...diff, ...lastsDiff(account, days)],
      attributes: {
        feature,
        days,
        total_days: days + grantedDaysAt(account, feature, scope.now),
        quota: quota ?? 0,
        total_quota: (quota ?? 0) + grantedQuotaAt(account, feature, scope.now),
      },
      async apply({ db }, change) {
        await grantStore.insert(db, {
          ...given,
          account_id: account.id,
          reason: change.reason,
          granted_by: change.confirmed_by!,
          change_id: change.id,
        });
        return { grant_id: given.id, ends_at: given.ends_at };
      },
    };
  },
});
