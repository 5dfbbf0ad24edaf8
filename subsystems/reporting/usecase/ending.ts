import type { UseCase } from "@/kernel/use_case.ts";
import { catalogueOf, nameIn } from "@/subsystems/product/mod.ts";
import { daysOf } from "../model/range.ts";
import { labelled, type Tally } from "../model/tally.ts";
import type { EndingGrant, EndingTotals, Source } from "./ports.ts";
import { type Report, report } from "./report.ts";

export type EndingReport = Report<EndingGrant, { by_day: Tally[]; by_feature: Tally[] }>;

/** The grants that have not ended yet, and will within the range. */
export function endingReport(source: Source<EndingGrant, EndingTotals>): UseCase<EndingReport> {
  return report<EndingGrant, EndingTotals, EndingGrant, EndingReport["summary"]>({
    name: "ending",
    ahead: true,
    columns: ["ends_at", "account", "external_id", "feature", "quota", "giver", "reason"],
    source,
    row: ({ config }, grant) => ({ ...grant, feature: nameIn(catalogueOf(config).features, grant.feature) }),
    summarize: ({ config }, { by_day, by_feature }, range) => ({
      by_day: daysOf(range).map((label) => ({ label, total: by_day[label] ?? 0 })),
      by_feature: labelled(by_feature, (key) => nameIn(catalogueOf(config).features, key)),
    }),
  });
}
