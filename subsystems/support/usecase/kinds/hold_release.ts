import * as z from "zod";
import { refuse } from "@/kernel/result.ts";
import { accountStore } from "@/subsystems/account/mod.ts";
import { type ChangeKind, changeKind } from "./change_kind.ts";
import { featureDiff, heldWithoutHold } from "./grant_effects.ts";

export const holdRelease: ChangeKind = changeKind({
  kind: "hold_release",
  title: "Release the hold",
  description: "End the account's hold, so that it has its plan, add-ons and running grants again.",
  permission: "changes.hold",
  duringHold: true,
  fields: z.strictObject({}),

  plan(scope, account) {
    if (!account.on_hold) return refuse("adds_nothing", "The account is not on hold.");
    return {
      summary: "Release the account's hold",
      diff: [
        { name: "on_hold", label: "On hold", before: true, after: false },
        ...featureDiff(scope, {}, heldWithoutHold(scope, account)),
      ],
      async apply({ db, now }) {
        await accountStore.endHold(db, account.id, now);
        return {};
      },
    };
  },
});
