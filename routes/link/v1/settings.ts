import * as z from "zod";
import { type Context, define } from "@/app/define.ts";
import { jsonUnlessHeld } from "@/app/http/etag.ts";
import { problem } from "@/app/http/problem.ts";
import { described } from "@/app/openapi/described.ts";
import { Refusal } from "@/kernel/result.ts";
import { link, settingsDocumentSchema } from "@/subsystems/tenant/mod.ts";

async function pull({ req, state }: Context): Promise<Response> {
  const pulled = await link.pull(state.call, { held: req.headers.get("if-none-match") ?? "" });
  return pulled instanceof Refusal ? problem(pulled) : jsonUnlessHeld(req, pulled.tag, () => pulled.document);
}

export const handler = define.handlers({
  GET: described(pull, {
    summary: "Pull the tenant's settings and entitlements",
    useCase: { input: z.object({}), permission: link.pull.permission },
    returns: settingsDocumentSchema,
    requestHeaders: { "If-None-Match": "The ETag of the document that the tenant holds." },
    otherAnswers: { 304: { description: "The tenant holds the current document." } },
  }),
});
