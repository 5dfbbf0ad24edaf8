import * as z from "zod";
import { registry } from "@/subsystems/tenant/mod.ts";
import { type ChangeKind, changeKind } from "./change_kind.ts";
import { onTenant } from "./tenant_plan.ts";

export const tenantDecommission: ChangeKind = changeKind({
  kind: "tenant_decommission",
  title: "Decommission the tenant",
  description:
    "Take the account's tenant out of service for good: its tokens, mailboxes and queued jobs all end.",
  permission: "changes.tenant",
  duringHold: true,
  fields: z.strictObject({}),

  plan: onTenant((_scope, { tenant, content }) => ({
    summary: "Decommission the tenant",
    diff: [
      { name: "tenant", label: "Tenant", before: "in service", after: "decommissioned" },
      { name: "mailboxes", label: "Mailboxes in use", before: content.mailboxes.length, after: 0 },
    ],
    // The effect names no version, because the tenant can never pull this one.
    apply: (work, change) => registry.decommission(work, tenant, change).then(() => ({})),
  })),
});
