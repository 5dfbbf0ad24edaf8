import * as z from "zod";
import { idSchema } from "@/kernel/ids.ts";
import { reasonSchema } from "@/kernel/result.ts";
import { read } from "@/kernel/templates.ts";
import type { UseCase } from "@/kernel/use_case.ts";
import { catalogueOf } from "@/subsystems/product/mod.ts";
import { entitlementsAt, entitlementsSchema, lapsesAt } from "../model/entitlements.ts";
import type { AccountLoader } from "./accounts.ts";

/** `reasons` says why an account has nothing. */
export const entitlementListSchema = z.object({
  entitlements: entitlementsSchema,
  reasons: z.array(reasonSchema),
});
export type EntitlementList = z.infer<typeof entitlementListSchema>;

export function listEntitlements(loadAccount: AccountLoader): UseCase<EntitlementList> {
  return read({
    action: "entitlements.list",
    permission: "accounts.read",
    input: z.strictObject({ account_id: idSchema }),
    load: (scope, { account_id }) => loadAccount(scope, account_id),
    answer: ({ config, now }, _input, { account }) => ({
      entitlements: entitlementsAt(catalogueOf(config), account, now),
      reasons: lapsesAt(account, now),
    }),
  });
}
