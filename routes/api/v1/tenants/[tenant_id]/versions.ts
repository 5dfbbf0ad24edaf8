import * as z from "zod";
import { define } from "@/app/define.ts";
import { endpoint } from "@/app/http/endpoint.ts";
import { tenants, versionEntrySchema } from "@/subsystems/tenant/mod.ts";

export const handler = define.handlers({
  GET: endpoint(tenants.history, {
    summary: "List a tenant's settings versions, newest first",
    returns: z.object({ items: z.array(versionEntrySchema), next: z.string().nullable() }),
  }),
});
