import * as z from "zod";
import { newId } from "@/kernel/ids.ts";
import { refuse } from "@/kernel/result.ts";
import { accountStore } from "@/subsystems/account/mod.ts";
import { type ChangeKind, changeKind } from "./change_kind.ts";
import { featureDiff, heldWithoutHold } from "./grant_effects.ts";

export const hold: ChangeKind = changeKind({
  kind: "hold",
  title: "Put on hold",
  description:
    "Suspend everything that the account is entitled to, until the hold is released. Nothing is deleted.",
  permission: "changes.hold",
  fields: z.strictObject({}),

  plan(scope, account) {
    if (account.on_hold) return refuse("adds_nothing", "The account is already on hold.");
    return {
      summary: "Put the account on hold",
      diff: [
        { name: "on_hold", label: "On hold", before: false, after: true },
        ...featureDiff(scope, heldWithoutHold(scope, account), {}),
      ],
      async apply({ db, now }, { reason }) {
        const id = newId("hold");
        await accountStore.startHold(db, { id, account_id: account.id, reason, starts_at: now });
        return { hold_id: id };
      },
    };
  },
});
