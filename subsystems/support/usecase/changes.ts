import * as z from "zod";
import { idSchema } from "@/kernel/ids.ts";
import { reason, refuse } from "@/kernel/result.ts";
import { action, read } from "@/kernel/templates.ts";
import type { UseCase } from "@/kernel/use_case.ts";
import { aboutAccount } from "@/subsystems/entitlement/mod.ts";
import { type Change, changeSchema, isCancelable } from "../model/change.ts";
import { lockOwnChange } from "./confirm_change.ts";
import { cancel } from "./lifecycle.ts";
import type { Stores } from "./ports.ts";

/** A change is part of its account's history: whoever may read the account today may read it. */
export function getChange(stores: Stores): UseCase<Change> {
  return read({
    action: "change.read",
    permission: "accounts.read",
    input: z.strictObject({ change_id: idSchema }),
    async load(scope, { change_id }) {
      const change = await stores.changes.find(scope.db, { change_id });
      if (!change) return refuse("not_found");
      const { about } = aboutAccount(scope, change.account);
      return { change, about: { ...about, change_id, case_id: change.case_id } };
    },
    answer: (_scope, _input, { change }) => changeSchema.parse(change),
  });
}

/** Answers with the change, in whatever status it ended: one that is past canceling stays as it is. */
export function cancelChange(stores: Stores): UseCase<Change> {
  return action({
    action: "change.cancel",
    permission: "accounts.read",
    inPerson: true,
    input: z.strictObject({ change_id: idSchema }),
    lock: (scope, { change_id }) => lockOwnChange(stores, scope, change_id),
    async execute(work, _input, { change }) {
      if (isCancelable(change.status)) {
        return changeSchema.parse(await cancel(stores, work, change, reason("canceled")));
      }
      work.unchanged();
      return changeSchema.parse(change);
    },
  });
}
