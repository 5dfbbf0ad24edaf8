import * as z from "zod";
import { define } from "@/app/define.ts";
import { endpoint } from "@/app/http/endpoint.ts";
import { described } from "@/app/openapi/described.ts";
import { provisioning } from "@/subsystems/tenant/mod.ts";

const existing = z.object({ id: z.string() });

export const handler = define.handlers({
  POST: described(
    endpoint(provisioning.createTenant, {
      summary: "Create an account's tenant",
      status: 201,
      returns: existing.extend({ token: z.string() }),
      respond: (tenant) => Response.json(tenant, { status: tenant.token ? 201 : 200 }),
    }),
    { otherAnswers: { 200: { description: "The account has its tenant already.", returns: existing } } },
  ),
});
