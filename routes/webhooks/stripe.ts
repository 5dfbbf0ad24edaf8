import * as z from "zod";
import { receiveEvent } from "@/app/billing/webhook.ts";
import { type Context, define } from "@/app/define.ts";
import { problem } from "@/app/http/problem.ts";
import { described } from "@/app/openapi/described.ts";
import { Refusal } from "@/kernel/result.ts";

export const handler = define.handlers({
  POST: described(async (ctx: Context) => {
    const result = await receiveEvent(ctx);
    return result instanceof Refusal ? problem(result) : Response.json({ received: true });
  }, {
    summary: "Receive an event from Stripe",
    useCase: { input: z.looseObject({ type: z.string() }), permission: null },
    returns: z.object({ received: z.literal(true) }),
    requestHeaders: {
      "Stripe-Signature": "Stripe's signature of the body. Without it the event is refused.",
    },
  }),
});
