import * as z from "zod";
import { type Context, define } from "@/app/define.ts";
import { chain } from "@/app/evidence/chain.ts";
import { endpoint } from "@/app/http/endpoint.ts";
import { described } from "@/app/openapi/described.ts";
import { chainStatusSchema } from "@/subsystems/attribution/mod.ts";

const options = { summary: "List the latest checkpoints, to keep one elsewhere", returns: chainStatusSchema };

export const handler = define.handlers({
  GET: described((ctx: Context) => endpoint(chain(ctx.state.system).status, options)(ctx), {
    ...options,
    useCase: { input: z.strictObject({}), permission: "audit.read" },
  }),
});
