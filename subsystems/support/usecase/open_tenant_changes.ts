import * as z from "zod";
import { idSchema } from "@/kernel/ids.ts";
import { LIMITS } from "@/kernel/limits.ts";
import { read } from "@/kernel/templates.ts";
import type { UseCase } from "@/kernel/use_case.ts";
import { loadTenant } from "@/subsystems/tenant/mod.ts";
import { type Change, changeSchema, isFinal } from "../model/change.ts";
import { TENANT_KINDS } from "./kinds/tenant_kinds.ts";
import type { Stores } from "./ports.ts";

/** The tenant's unsettled changes, among its account's newest. Other people's unconfirmed drafts are left out. */
export function openTenantChanges(stores: Stores): UseCase<Change[]> {
  return read({
    action: "tenant.open_changes",
    permission: "tenants.read",
    input: z.strictObject({ tenant_id: idSchema }),
    load: (scope, { tenant_id }) => loadTenant(scope, tenant_id),
    async answer(scope, _input, { tenant }) {
      scope.settle();
      const { db, principal } = scope;
      if (tenant.decommissioned_at) return [];
      const newest = await stores.changes.ofAccount(db, tenant.account_id, undefined, LIMITS.page_size);
      return newest.filter(({ kind, status, prepared_by }) =>
        TENANT_KINDS.some((one) => one.kind === kind) && !isFinal(status) &&
        (status !== "awaiting_confirmation" || prepared_by === principal.id)
      ).map((change) => changeSchema.parse(change));
    },
  });
}
