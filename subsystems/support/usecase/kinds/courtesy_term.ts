import * as z from "zod";
import { refuse } from "@/kernel/result.ts";
import { DAY, daysInWords, plus } from "@/kernel/time.ts";
import { attributesOf, effectiveInstant, freeDaysAt, interrupts } from "@/subsystems/entitlement/mod.ts";
import { catalogueOf, nameIn, rankOf } from "@/subsystems/product/mod.ts";
import { edited, interruption, planRunsOutAt } from "../../model/subscription_edit.ts";
import { type ChangeKind, changeKind, daysSchema } from "./change_kind.ts";
import { accountDiff, lastsDiff, storeEdit, unsubscribed } from "./subscription_effects.ts";

export const courtesyTerm: ChangeKind = changeKind({
  kind: "courtesy_term",
  title: "Give a courtesy term",
  description:
    "Keep the account on its plan for some days more, free of charge: from now if its term has ended, " +
    "and otherwise from when its term or trial ends.",
  permission: "changes.plan",
  fields: z.strictObject({ days: daysSchema.describe("How many days to give.") }),

  plan(scope, account, { days }) {
    const catalogue = catalogueOf(scope.config);
    const now = effectiveInstant(account, scope.now);
    const refusal = unsubscribed(account, now);
    if (refusal) return refusal;
    const { plan } = attributesOf(scope, account);
    if (!plan) return refuse("no_covering_term", "The account has never had a term to continue.");
    const name = nameIn(catalogue.plans, plan);
    const starts_at = planRunsOutAt(catalogue, account, plan, now);
    if (!starts_at) return refuse("adds_nothing", `The account's ${name} plan has no end.`);
    if (starts_at === account.subscription!.ends_at) {
      return refuse("subscription_canceled", "The subscription is canceled as of the end of its term.");
    }
    if (starts_at < account.subscription!.starts_at) {
      return refuse("no_covering_term", "The subscription has not begun.");
    }

    const ends_at = plus(starts_at, days * DAY);
    const edit = interruption(account, { plan, source: "courtesy", starts_at, ends_at });
    const after = edited(account, edit);
    const standing = account.terms.findLast((term) => !interrupts(term) && term.starts_at <= now);
    return {
      summary: `Give ${daysInWords(days)} of ${name} as a courtesy`,
      diff: [
        starts_at === now
          ? { name: "plan", label: "Plan", before: null, after: name }
          : { name: "plan_ends", label: `${name} runs until`, before: starts_at, after: ends_at },
        ...accountDiff(scope, account, after),
        ...lastsDiff(account, days),
      ],
      attributes: {
        plan,
        source: "courtesy",
        // Prolonging a free upgrade is one more upgrade, so policies can hold it to the same rule.
        upgrade: !standing || rankOf(catalogue, plan) > rankOf(catalogue, standing.plan),
        days,
        total_days: days + freeDaysAt(account, now),
      },
      async apply({ db }) {
        await storeEdit(db, account.id, edit);
        return { term_id: edit.newTerms![0]!.id, ends_at };
      },
    };
  },
});
