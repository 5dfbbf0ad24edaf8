import * as z from "zod";
import { messageSender } from "@/app/chat/send.ts";
import { type Context, define } from "@/app/define.ts";
import { endpoint } from "@/app/http/endpoint.ts";
import { described } from "@/app/openapi/described.ts";
import { conversation } from "@/subsystems/assistant/mod.ts";

const options = {
  summary: "Send a message or a command",
  returns: z.object({ id: z.string() }),
  status: 202,
};

export const handler = define.handlers({
  POST: described(
    (ctx: Context) => endpoint(messageSender(ctx.state), options)(ctx),
    { ...options, useCase: conversation.post(0) },
  ),
});
