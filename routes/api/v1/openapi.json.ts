import * as z from "zod";
import { type Context, define } from "@/app/define.ts";
import { described } from "@/app/openapi/described.ts";

export const handler = define.handlers({
  GET: described(
    async ({ state }: Context) => {
      const { openApiDocument } = await import("@/app/openapi/document.ts");
      return new Response(await openApiDocument(state.system), {
        headers: { "content-type": "application/json" },
      });
    },
    {
      summary: "Read this document",
      useCase: { input: z.object({}), permission: null },
      returns: z.object({ openapi: z.string() }),
    },
  ),
});
