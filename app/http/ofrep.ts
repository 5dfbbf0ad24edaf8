import * as z from "zod";
import { Refusal } from "@/kernel/result.ts";
import type { UseCase } from "@/kernel/use_case.ts";
import type { Context } from "../define.ts";
import type { Description } from "../openapi/described.ts";
import { readJsonObject } from "./body.ts";
import type { Endpoint } from "./endpoint.ts";
import { problem } from "./problem.ts";

const failureSchema = z.object({
  key: z.string().optional(),
  errorCode: z.string(),
  errorDetails: z.string(),
});

const FAILURES = {
  400: { description: "The body or its context is not valid.", returns: failureSchema },
  404: { description: "The catalogue has no such flag.", returns: failureSchema },
};

interface OfrepOptions<Output> extends Omit<Description, "useCase"> {
  respond(output: Output, request: Request): Response;
}

/** Like `endpoint`, but a bad request gets the error that OpenFeature's remote protocol defines for it. */
export function ofrepEndpoint<Output>(
  useCase: UseCase<Output>,
  { respond, ...described }: OfrepOptions<Output>,
): Endpoint {
  const handle = async (ctx: Context): Promise<Response> => {
    const { req, params: { key }, state } = ctx;
    const body = await readJsonObject(ctx);
    const result = body instanceof Refusal ? body : await useCase(state.call, { key, context: body.context });
    if (!(result instanceof Refusal)) return respond(result, req);

    const failure = (status: number, errorCode: string): Response =>
      Response.json({ key, errorCode, errorDetails: result.message }, { status });
    if (result.reasons[0]?.code === "unknown_feature") return failure(404, "FLAG_NOT_FOUND");
    if (result.kind !== "invalid") return problem(result);
    if (body instanceof Refusal) return failure(400, "PARSE_ERROR");
    const context = (body.context ?? {}) as { targetingKey?: unknown };
    return failure(
      400,
      typeof context === "object" && !context.targetingKey ? "TARGETING_KEY_MISSING" : "INVALID_CONTEXT",
    );
  };
  return Object.assign(handle, described, {
    useCase,
    otherAnswers: { ...FAILURES, ...described.otherAnswers },
  });
}
