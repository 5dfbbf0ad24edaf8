import * as z from "zod";
import { entryOf } from "@/kernel/config.ts";
import { keySchema } from "@/kernel/ids.ts";
import { refuse } from "@/kernel/result.ts";
import { DAY, daysInWords, plus } from "@/kernel/time.ts";
import {
  billedElsewhere,
  coveringTermAt,
  effectiveInstant,
  freeDaysAt,
} from "@/subsystems/entitlement/mod.ts";
import { catalogueOf, nameIn, rankOf } from "@/subsystems/product/mod.ts";
import { downgrade, edited, interruption } from "../../model/subscription_edit.ts";
import { shortfallOf } from "../usage.ts";
import { type ChangeKind, changeKind, daysSchema } from "./change_kind.ts";
import { accountDiff, lapsed, lastsDiff, storeEdit, unknownChoice } from "./subscription_effects.ts";

export const planChange: ChangeKind = changeKind({
  kind: "plan_change",
  title: "Change the plan",
  description:
    "Move the account to another plan. An upgrade is a trial or a courtesy for a number of days, after " +
    "which the account goes back. A downgrade takes effect now, and takes neither source nor days.",
  permission: "changes.plan",
  fields: z.strictObject({
    plan: keySchema.describe("The plan to move to."),
    source: z.enum(["trial", "courtesy"]).optional().describe(
      "Why the upgrade is free. Only for an upgrade.",
    ),
    days: daysSchema.optional().describe("How many days the upgrade lasts. Only for an upgrade."),
  }),

  async plan(scope, account, { plan, source, days }) {
    const billed = billedElsewhere(account, scope.now);
    if (billed) return billed;
    const catalogue = catalogueOf(scope.config);
    const { plans } = catalogue;
    const target = entryOf(plans, plan);
    if (!target) return unknownChoice("plan", Object.keys(plans).filter((key) => !plans[key]!.retired));
    const now = effectiveInstant(account, scope.now);
    const current = coveringTermAt(catalogue, account, now);
    if (!current) return lapsed(account, now)!;
    if (current.plan === plan) return refuse("adds_nothing", `The account is already on ${target.name}.`);
    if (target.retired) return refuse("plan_retired");

    const from = nameIn(plans, current.plan);
    const upgrade = rankOf(catalogue, plan) > rankOf(catalogue, current.plan);
    if (upgrade && !(source && days)) {
      return refuse(
        "invalid_input",
        `${target.name} is an upgrade from ${from}: give its source (trial or courtesy) and days.`,
      );
    }
    if (!upgrade && (source || days)) {
      return refuse(
        "invalid_input",
        `${target.name} is a downgrade from ${from}: leave out source and days.`,
      );
    }

    const edit = source && days
      ? interruption(account, { plan, source, starts_at: now, ends_at: plus(now, days * DAY) })
      : downgrade(catalogue, account, plan, now);
    const after = edited(account, edit);
    const term = coveringTermAt(catalogue, after, now)!;
    // A downgrade outlasts any grant, so grants make no room for it.
    const { words, ...over } = await shortfallOf(scope, upgrade ? after : { ...after, grants: [] });
    const summary = days
      ? `Upgrade from ${from} to ${target.name} as a ${source} for ${daysInWords(days)}`
      : `Downgrade from ${from} to ${target.name}`;
    return {
      summary: words ? `${summary} (${words})` : summary,
      diff: [
        { name: "plan", label: "Plan", before: from, after: target.name },
        ...term.source === current.source
          ? []
          : [{ name: "source", label: "Term", before: current.source, after: term.source }],
        ...accountDiff(scope, account, after),
        ...days ? lastsDiff(account, days) : [],
      ],
      attributes: {
        plan,
        source: term.source,
        upgrade,
        days: days ?? 0,
        total_days: (days ?? 0) + freeDaysAt(account, now),
        ...over,
      },
      async apply({ db }) {
        await storeEdit(db, account.id, edit);
        return { term_id: term.id, ends_at: term.ends_at };
      },
    };
  },
});
