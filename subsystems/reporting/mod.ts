import { approvalWaits } from "./infra/approval_waits.ts";
import { directChanges } from "./infra/direct_changes.ts";
import { endingGrants } from "./infra/ending_grants.ts";
import { gifts } from "./infra/gifts.ts";
import { directReport } from "./usecase/direct.ts";
import { endingReport } from "./usecase/ending.ts";
import { givenReport } from "./usecase/given.ts";
import { waitsReport } from "./usecase/waits.ts";

export type { Tally } from "./model/tally.ts";
export type { DirectReport } from "./usecase/direct.ts";
export type { EndingReport } from "./usecase/ending.ts";
export type { GivenReport } from "./usecase/given.ts";
export type { OfAccount } from "./usecase/ports.ts";
export type { Report } from "./usecase/report.ts";
export type { WaitsReport } from "./usecase/waits.ts";

export const reports = {
  given: givenReport(gifts),
  ending: endingReport(endingGrants),
  waits: waitsReport(approvalWaits),
  direct: directReport(directChanges),
};
