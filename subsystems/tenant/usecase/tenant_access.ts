import { Refusal, refuse, type Result } from "@/kernel/result.ts";
import type { Scope } from "@/kernel/use_case.ts";
import { type AboutAccount, aboutAccount, loadAccount } from "@/subsystems/entitlement/mod.ts";
import { settingsSchemaOf } from "../model/schema.ts";
import { completed, type Content } from "../model/settings.ts";
import type { Tenant } from "../model/tenant.ts";
import type { TenantStore } from "./ports.ts";

/** What any use case about one tenant starts from. A tenant whose account is hidden is "not found". */
export interface AboutTenant extends AboutAccount {
  tenant: Tenant;
}

export type TenantLoader = (scope: Scope, tenantId: string) => Promise<Result<AboutTenant>>;

/** `find` is the store's `byId` or, for an action, its `lock`. */
export function tenantLoader(find: TenantStore["byId" | "lock"]): TenantLoader {
  return async (scope, tenant_id) => {
    const found = await find(scope.db, tenant_id);
    if (!found) return refuse("not_found");
    const { account, ...tenant } = found;
    return { tenant, account, about: { ...aboutAccount(scope, account).about, details: { tenant_id } } };
  };
}

/** For a case or a client, which knows only the account. Whether it has a tenant may be said only after the decision. */
export type AccountTenantLoader = (
  scope: Scope,
  accountId: string,
) => Promise<Result<AboutAccount & { tenant?: Tenant }>>;

export function accountTenantLoader(tenants: TenantStore): AccountTenantLoader {
  return async (scope, accountId) => {
    const [found, tenant] = await Promise.all([
      loadAccount(scope, accountId),
      tenants.ofAccount(scope.db, accountId),
    ]);
    return found instanceof Refusal ? found : { ...found, tenant };
  };
}

/** The values that the tenant should be running. */
export async function wantedContent(
  tenants: Pick<TenantStore, "version">,
  { db, config }: Scope,
  { id, settings_version }: Pick<Tenant, "id" | "settings_version">,
): Promise<Content> {
  return completed(settingsSchemaOf(config), (await tenants.version(db, id, settings_version))!.content);
}
