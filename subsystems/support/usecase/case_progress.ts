import * as z from "zod";
import { idSchema } from "@/kernel/ids.ts";
import { machine } from "@/kernel/templates.ts";
import type { UseCase } from "@/kernel/use_case.ts";
import { loadCase } from "./case_access.ts";
import type { Stores } from "./ports.ts";

export interface CaseProgress {
  last_sequence: number;
}

/** Tells a reader whether a case has moved, and nothing of how. Only the reading that follows is recorded. */
export function caseProgress(stores: Stores): UseCase<CaseProgress> {
  return machine({
    action: "case.watch",
    permission: "cases.work",
    input: z.strictObject({ case_id: idSchema }),
    load: (scope, { case_id }) => loadCase(stores, scope, case_id, "read"),
    answer: (_scope, _input, { supportCase: { last_sequence } }) => ({ last_sequence }),
  });
}
