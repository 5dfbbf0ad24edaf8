import * as z from "zod";
import { define } from "@/app/define.ts";
import { jsonUnlessHeld } from "@/app/http/etag.ts";
import { ofrepEndpoint } from "@/app/http/ofrep.ts";
import { checks, flagSchema } from "@/subsystems/checks/mod.ts";

export const handler = define.handlers({
  POST: ofrepEndpoint(checks.all, {
    summary: "Check every feature and quota of an account",
    returns: z.object({ flags: z.array(flagSchema) }),
    requestHeaders: { "If-None-Match": "The ETag of the flags that the caller holds." },
    otherAnswers: { 304: { description: "The flags are unchanged." } },
    respond: ({ flags, tag }, request) => jsonUnlessHeld(request, tag, () => ({ flags })),
  }),
});
