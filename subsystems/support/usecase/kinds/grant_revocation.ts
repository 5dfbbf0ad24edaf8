import * as z from "zod";
import { idSchema } from "@/kernel/ids.ts";
import { Refusal } from "@/kernel/result.ts";
import { grantStore } from "@/subsystems/entitlement/mod.ts";
import { type ChangeKind, changeKind } from "./change_kind.ts";
import { featureDiff, grantInWords, heldWithoutHold, runningGrant } from "./grant_effects.ts";

export const grantRevocation: ChangeKind = changeKind({
  kind: "grant_revocation",
  title: "Revoke a grant",
  description: "End a running grant now.",
  permission: "changes.grant",
  // Taking something back gives nothing away.
  duringHold: true,
  fields: z.strictObject({ grant_id: idSchema.describe("One of the account's running grants.") }),

  plan(scope, account, { grant_id }) {
    const grant = runningGrant(scope, account, grant_id);
    if (grant instanceof Refusal) return grant;
    const after = heldWithoutHold(scope, {
      ...account,
      grants: account.grants.filter((other) => other !== grant),
    });
    return {
      summary: `Revoke the grant of ${grantInWords(scope, grant)}`,
      diff: [
        ...featureDiff(scope, heldWithoutHold(scope, account), after),
        { name: "grant", label: "Grant", before: "running", after: "revoked" },
      ],
      attributes: { feature: grant.feature, quota: grant.quota ?? 0 },
      async apply({ db, now }) {
        await grantStore.revoke(db, grant_id, now);
        return { grant_id };
      },
    };
  },
});
