import * as z from "zod";
import { define } from "@/app/define.ts";
import { endpoint } from "@/app/http/endpoint.ts";
import { described } from "@/app/openapi/described.ts";
import { provisioning } from "@/subsystems/tenant/mod.ts";

const returns = z.object({ id: z.string() });

export const handler = define.handlers({
  POST: described(
    endpoint(provisioning.addMailbox, {
      summary: "Add a mailbox",
      status: 201,
      respond: ({ id, created }) => Response.json({ id }, { status: created ? 201 : 200 }),
    }),
    { returns, otherAnswers: { 200: { description: "A mailbox has that label already.", returns } } },
  ),
});
