import * as z from "zod";
import { define } from "@/app/define.ts";
import { endpoint } from "@/app/http/endpoint.ts";
import { tenantJobSchema, tenants } from "@/subsystems/tenant/mod.ts";

export const handler = define.handlers({
  GET: endpoint(tenants.jobs, {
    summary: "List a tenant's jobs, newest first",
    returns: z.object({ items: z.array(tenantJobSchema), next: z.string().nullable() }),
  }),
});
