import type { UseCase } from "@/kernel/use_case.ts";
import { labelled, type Tally } from "../model/tally.ts";
import type { ApprovalWait, Source, WaitTotals } from "./ports.ts";
import { type Report, report } from "./report.ts";

/** Each band, with the minutes at which it begins and at which the next does. */
const BANDS = [
  ["Under 5 minutes", 0, 5],
  ["5 to 60 minutes", 5, 60],
  ["1 to 4 hours", 60, 240],
  ["4 to 24 hours", 240, 1440],
  ["A day or more", 1440, Infinity],
] as const;

/** Times are in whole minutes, and count only the approvals that somebody decided. */
export type WaitsReport = Report<ApprovalWait, {
  median: number | null;
  ninth_decile: number | null;
  expired: number;
  by_wait: Tally[];
  by_decider: Tally[];
}>;

type Waits = WaitTotals["waits"];

/** The approvals that were asked for within the range, and how long each waited. */
export function waitsReport(source: Source<ApprovalWait, WaitTotals>): UseCase<WaitsReport> {
  return report({
    name: "approvals",
    columns: [
      "requested_at",
      "account",
      "external_id",
      "summary",
      "asker",
      "outcome",
      "decider",
      "decided_at",
      "minutes",
    ],
    source,
    row: (_scope, wait) => wait,
    summarize: (_scope, { waits, expired, by_decider }) => ({
      median: percentile(waits, 0.5),
      ninth_decile: percentile(waits, 0.9),
      expired,
      by_wait: BANDS.map(([label, from, until]) => ({
        label,
        total: decisionsIn(waits.filter(([minutes]) => minutes >= from && minutes < until)),
      })),
      by_decider: labelled(by_decider),
    }),
  });
}

function decisionsIn(waits: Waits): number {
  return waits.reduce((total, [, decisions]) => total + decisions, 0);
}

/** By nearest rank, so it is always a wait that occurred. */
function percentile(waits: Waits, share: number): number | null {
  let rank = Math.ceil(decisionsIn(waits) * share);
  return waits.find(([, decisions]) => (rank -= decisions) <= 0)?.[0] ?? null;
}
