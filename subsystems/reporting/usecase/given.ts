import type { Config } from "@/kernel/config.ts";
import type { UseCase } from "@/kernel/use_case.ts";
import { catalogueOf, nameIn } from "@/subsystems/product/mod.ts";
import { labelled, type Tally } from "../model/tally.ts";
import { type Gift, type GiftTotals, PLAN, type Source } from "./ports.ts";
import { type Report, report } from "./report.ts";

/** Tallies are of days. */
export type GivenReport = Report<Gift & { what: string }, {
  days: number;
  days_approved: number;
  accounts: number;
  by_feature: Tally[];
  by_giver: Tally[];
  by_reason: Tally[];
}>;

/** Grants, extensions, trials and courtesy terms, with their days as they were given. */
export function givenReport(source: Source<Gift, GiftTotals>): UseCase<GivenReport> {
  return report({
    name: "given",
    columns: ["at", "account", "external_id", "kind", "what", "quota", "days", "giver", "approver", "reason"],
    source,
    row: ({ config }, gift) => Object.assign(gift, { what: nameOf(config, gift.key) }),
    summarize: ({ config }, totals) => ({
      ...totals,
      by_feature: labelled(totals.by_feature, (key) => nameOf(config, key)),
      by_giver: labelled(totals.by_giver),
      by_reason: labelled(totals.by_reason),
    }),
  });
}

function nameOf(config: Config, key: string): string {
  const { features, plans } = catalogueOf(config);
  return key.startsWith(PLAN) ? `${nameIn(plans, key.slice(PLAN.length))} plan` : nameIn(features, key);
}
