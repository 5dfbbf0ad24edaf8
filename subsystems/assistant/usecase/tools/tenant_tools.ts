import * as z from "zod";
import { idSchema } from "@/kernel/ids.ts";
import { Refusal, refuse } from "@/kernel/result.ts";
import { health } from "@/subsystems/metrics/mod.ts";
import { settingsSchemaOf, tenants } from "@/subsystems/tenant/mod.ts";
import { healthFinding, jobsFinding, settingsFinding } from "../../model/tenant_views.ts";
import { type Tool, tool } from "./tool.ts";

const JOBS_SHOWN = 10;

const tenantHealth = tool({
  name: "tenant_health",
  command: "health",
  title: "The tenant's health",
  description:
    "Say how the account's tenant is doing: its link, settings versions, correction rate and polling. Use it when mail is sorted badly, late or not at all.",
  needs: "account",
  permission: "tenants.read",
  fields: z.strictObject({}),
  async run(call, _fields, { account_id }) {
    const status = await health.ofAccount(call, { account_id });
    return status instanceof Refusal ? status : healthFinding(status);
  },
});

const tenantSettings = tool({
  name: "read_tenant_settings",
  command: "settings",
  title: "The tenant's settings",
  description:
    "Read the settings of the account's tenant or of one mailbox, with their names, ranges and defaults. Use it before changing any, and to find a mailbox's id.",
  needs: "account",
  permission: "tenants.read",
  fields: z.strictObject({
    mailbox: idSchema.optional().describe("A mailbox's label or id. Leave it out for the whole tenant."),
  }),
  async run(call, { mailbox: named }, { account_id }) {
    const tenant = await tenants.ofAccount(call, { account_id });
    if (tenant instanceof Refusal) return tenant;
    const schema = settingsSchemaOf(call.config);
    if (!named) return settingsFinding(schema, tenant);
    const { mailboxes } = tenant;
    const mailbox = mailboxes.find(({ id, label }) => id === named || label === named) ??
      mailboxes.find(({ label }) => label.toLowerCase() === named.toLowerCase());
    return mailbox ? settingsFinding(schema, tenant, mailbox) : refuse("unknown_mailbox");
  },
});

const tenantJobs = tool({
  name: "list_tenant_jobs",
  command: "jobs",
  title: "The tenant's jobs",
  description: "List the latest jobs of the account's tenant, with the counts that each reported.",
  needs: "account",
  permission: "tenants.read",
  fields: z.strictObject({}),
  async run(call, _fields, { account_id }) {
    const latest = await tenants.latestJobs(call, { account_id, limit: JOBS_SHOWN });
    return latest instanceof Refusal ? latest : jobsFinding(settingsSchemaOf(call.config), latest);
  },
});

/** Tools that read a tenant. Those that prepare a change to one come from its kind. */
export const TENANT_TOOLS: readonly Tool[] = [tenantHealth, tenantSettings, tenantJobs];
