import * as z from "zod";
import { chatModel } from "@/adapters/model.ts";
import { SECOND } from "@/kernel/time.ts";
import type { ModelAccess } from "@/subsystems/assistant/mod.ts";
import { parseEnvironment, wholeNumber } from "../settings.ts";
import { perSystem, type System } from "../system.ts";

const schema = z.object({
  COUNTERSIGN_MODEL: z.string().optional(),
  OPENAI_BASE_URL: z.url({ protocol: /^https?$/, error: "expected an http:// or https:// address" })
    .optional(),
  OPENAI_API_KEY: z.string().optional(),
  COUNTERSIGN_MODEL_BUDGET: z.coerce.number("expected a number").min(0, "expected 0 or more").default(5000),
  COUNTERSIGN_MODEL_CALL_COST: z.coerce.number("expected a number").positive("expected more than 0").default(
    1,
  ),
  COUNTERSIGN_MODEL_TIMEOUT: wholeNumber(1, 3600).default(60),
  COUNTERSIGN_MODEL_MAX_TOKENS: wholeNumber(1).optional(),
}).refine((env) => !env.COUNTERSIGN_MODEL || env.OPENAI_BASE_URL || env.OPENAI_API_KEY, {
  path: ["OPENAI_API_KEY"],
  message: "it is required with COUNTERSIGN_MODEL, unless OPENAI_BASE_URL names another server",
});

/** The counters are 32-bit. */
const MOST_DAILY_CALLS = 2 ** 31 - 1;

/** Without a model the day has no calls, so nothing is ever sent. */
export const modelOf: (system: System) => ModelAccess = perSystem(({ settings, runtime }) => {
  const env = parseEnvironment(schema, settings.env);
  // Rounded first, as 0.3 / 0.1 falls just short of 3.
  const calls = Math.floor(
    Number((env.COUNTERSIGN_MODEL_BUDGET / env.COUNTERSIGN_MODEL_CALL_COST).toFixed(6)),
  );
  return {
    dailyCalls: env.COUNTERSIGN_MODEL ? Math.min(calls, MOST_DAILY_CALLS) : 0,
    ask: chatModel({
      name: env.COUNTERSIGN_MODEL ?? "",
      baseUrl: env.OPENAI_BASE_URL,
      apiKey: env.OPENAI_API_KEY,
      timeoutMs: env.COUNTERSIGN_MODEL_TIMEOUT * SECOND,
      maxTokens: env.COUNTERSIGN_MODEL_MAX_TOKENS,
    }, runtime.log),
  };
});

export function modelIsOn(system: System): boolean {
  return modelOf(system).dailyCalls > 0;
}
