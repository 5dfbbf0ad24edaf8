import type { Config } from "@/kernel/config.ts";
import { holds } from "@/kernel/principal.ts";
import type { Scope } from "@/kernel/use_case.ts";
import { rolesOf } from "@/subsystems/access/mod.ts";
import type { AccountFacts } from "@/subsystems/entitlement/mod.ts";
import { catalogueOf, offered } from "@/subsystems/product/mod.ts";
import { grantChoices } from "@/subsystems/support/mod.ts";
import { currentTenantOf, settingsSchemaOf } from "@/subsystems/tenant/mod.ts";
import type { Choices } from "../../model/fields.ts";

/** By the name of the field that takes them, in whichever tool. */
export function configChoices(config: Config): Choices {
  const { features, plans, addons } = catalogueOf(config);
  return {
    feature: offered(features),
    plan: offered(plans),
    addon: offered(addons),
    role: offered(rolesOf(config).customer),
    job: Object.entries(settingsSchemaOf(config).jobs).map(([value, { label }]) => ({ value, label })),
    operation: Object.values(features).flatMap(({ operations }) =>
      Object.entries(operations).map(([value, label]) => ({ value, label }))
    ),
  };
}

/** For commands alone: these labels never reach the model. */
export async function accountChoices(scope: Scope, account: AccountFacts): Promise<Choices> {
  const current = holds(scope.principal, "tenants.read") && await currentTenantOf(scope, account.id);
  const inService = current && !current.tenant.decommissioned_at;
  const mailboxes = (inService ? current.content.mailboxes : []).map(({ id, label }) => ({
    value: id,
    label,
    alias: label,
  }));
  return { grant_id: grantChoices(scope, account), mailbox_id: mailboxes, mailbox: mailboxes };
}
