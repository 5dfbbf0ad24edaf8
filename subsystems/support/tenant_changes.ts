import { isOutcomeTold } from "./infra/job_outcome_store.ts";
import { stores } from "./infra/stores.ts";
import { lapseChange, prepareAgainInConsole, prepareInConsole } from "./usecase/console_changes.ts";
import { tellJobOutcome } from "./usecase/job_outcomes.ts";

export { CONFIRMATION_WINDOW } from "./model/change.ts";
export { TENANT_KINDS } from "./usecase/kinds/tenant_kinds.ts";

export const tenantChanges = {
  prepare: prepareInConsole(stores),
  prepareAgain: prepareAgainInConsole(stores),
  lapse: lapseChange(stores),
  tellJobOutcome: tellJobOutcome(stores, isOutcomeTold),
};
