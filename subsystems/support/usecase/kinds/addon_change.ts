import * as z from "zod";
import { entryOf } from "@/kernel/config.ts";
import { keySchema, newId } from "@/kernel/ids.ts";
import { Refusal, refuse, type Result } from "@/kernel/result.ts";
import type { Instant } from "@/kernel/time.ts";
import {
  type AccountFacts,
  billedElsewhere,
  coveringTermAt,
  effectiveInstant,
  type HeldAddon,
  interrupts,
  runningAt,
  unendedAddons,
} from "@/subsystems/entitlement/mod.ts";
import { type Catalogue, catalogueOf, nameIn } from "@/subsystems/product/mod.ts";
import { edited, standingTermAt } from "../../model/subscription_edit.ts";
import { type ChangeKind, changeKind } from "./change_kind.ts";
import { accountDiff, lapsed, storeEdit, unknownChoice } from "./subscription_effects.ts";

export const addonChange: ChangeKind = changeKind({
  kind: "addon_change",
  title: "Add or remove an add-on",
  description: "Add an add-on to the account's subscription, or remove one that it holds.",
  permission: "changes.plan",
  fields: z.strictObject({
    addon: keySchema.describe("Which add-on."),
    action: z.enum(["add", "remove"]).describe("Whether to add it or remove it."),
  }),

  plan(scope, account, { addon, action }) {
    const billed = billedElsewhere(account, scope.now);
    if (billed) return billed;
    const catalogue = catalogueOf(scope.config);
    const name = entryOf(catalogue.addons, addon)?.name;
    if (!name) return unknownChoice("addon", Object.keys(catalogue.addons));
    const now = effectiveInstant(account, scope.now);
    const held = runningAt(account, account.addons, now).filter((one) => one.addon === addon);
    const adds = action === "add";
    if (adds === held.length > 0) {
      return refuse(
        "adds_nothing",
        `The account ${adds ? "already has" : "does not have"} the ${name} add-on.`,
      );
    }
    const added = adds ? newAddon(catalogue, account, addon, now) : undefined;
    if (added instanceof Refusal) return added;

    const endedAddons = unendedAddons(account, now).filter((one) => one.addon === addon);
    const edit = { at: now, endedAddons, newAddons: added ? [added] : [] };
    const ends_at = added?.ends_at ?? null;
    return {
      summary: `${adds ? "Add" : "Remove"} the ${name} add-on`,
      diff: [
        ...accountDiff(scope, account, edited(account, edit)),
        ...ends_at
          ? [{ name: "addon_ends", label: "Ends with the free term", before: null, after: ends_at }]
          : [],
      ],
      attributes: { addon, upgrade: adds },
      async apply({ db }) {
        await storeEdit(db, account.id, edit);
        return { addon_id: (added ?? held[0]!).id, ends_at };
      },
    };
  },
});

/** An add-on that only a trial or courtesy term makes possible ends with that term. */
function newAddon(
  catalogue: Catalogue,
  account: AccountFacts,
  addon: string,
  now: Instant,
): Result<HeldAddon> {
  const { name, plans, features } = catalogue.addons[addon]!;
  const covering = coveringTermAt(catalogue, account, now);
  if (!covering) return lapsed(account, now)!;
  const term = [standingTermAt(account, now), covering].find((one) => one && plans.includes(one.plan));
  const { plan } = term ?? covering;
  const planName = nameIn(catalogue.plans, plan);
  const included = catalogue.plans[plan]?.features ?? {};
  if (
    Object.keys(features).every((feature) => included[feature] === true || included[feature] === "unlimited")
  ) {
    return refuse("adds_nothing", `${planName} already includes all that the ${name} add-on gives.`);
  }
  if (!term) return refuse("addon_not_offered", `The ${name} add-on is not offered on ${planName}.`);
  const ends_at = interrupts(term) ? term.ends_at : null;
  return {
    id: newId("addon"),
    subscription_id: term.subscription_id,
    addon,
    quantity: 1,
    starts_at: now,
    ends_at,
  };
}
