import type { Config } from "@/kernel/config.ts";
import type { Instant } from "@/kernel/time.ts";
import type { UseCase } from "@/kernel/use_case.ts";
import { rolesOf } from "@/subsystems/access/mod.ts";
import { SYSTEM_IDENTITIES } from "@/subsystems/internal_identity/mod.ts";
import { catalogueOf, nameIn } from "@/subsystems/product/mod.ts";
import { KINDS } from "@/subsystems/support/mod.ts";
import { DIRECT_ACTIONS } from "../model/direct_actions.ts";
import { labelled, type Tally } from "../model/tally.ts";
import type { DirectChange, DirectTotals, Source } from "./ports.ts";
import { type Report, report } from "./report.ts";

type Row = { at: Instant; sequence: number; actor: string; what: string; detail: string };
export type DirectReport = Report<Row, { by_actor: Tally[]; by_action: Tally[] }>;

/** What operators, keys and the command line changed with no second signature, from the audit chain. */
export function directReport(source: Source<DirectChange, DirectTotals>): UseCase<DirectReport> {
  return report<DirectChange, DirectTotals, Row, DirectReport["summary"]>({
    name: "unapproved",
    columns: ["at", "sequence", "actor", "what", "detail", "account", "external_id"],
    source,
    row: ({ config }, record) => ({
      ...record,
      actor: actorOf(record.actor),
      what: whatOf(record.action),
      detail: detailOf(config, record),
    }),
    summarize: (_scope, { by_actor, by_action }) => ({
      by_actor: labelled(by_actor, actorOf),
      by_action: labelled(by_action, whatOf),
    }),
  });
}

function whatOf(action: string): string {
  return DIRECT_ACTIONS[action]!;
}

function actorOf(actor: string): string {
  return Object.values(SYSTEM_IDENTITIES).find(({ id }) => id === actor)?.name ?? actor;
}

/** An import's counts are left out, since they take in accounts that the reader may not see. */
function detailOf(config: Config, { action, subject_name, details }: DirectChange): string {
  const { plan, source, role, kind } = details;
  return [
    subject_name,
    plan && nameIn(catalogueOf(config).plans, String(plan)),
    source,
    role && nameIn(rolesOf(config).customer, String(role)),
    action === "change.apply" && KINDS.find((one) => one.kind === kind)?.title,
  ].filter(Boolean).join(", ");
}
