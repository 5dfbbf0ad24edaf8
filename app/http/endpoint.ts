import type * as z from "zod";
import { Refusal } from "@/kernel/result.ts";
import { typedFields } from "@/kernel/text_fields.ts";
import type { UseCase } from "@/kernel/use_case.ts";
import type { Context } from "../define.ts";
import { readJsonObject } from "./body.ts";
import { problem } from "./problem.ts";

export interface EndpointOptions<Output> {
  /** One line for the OpenAPI document. */
  summary: string;
  /** The shape of the answer. Without it the answer has no body. */
  returns?: z.ZodType<Output>;
  /** Unless given, 200 with a body and 204 without. */
  status?: number;
  bodyLimit?: number;
  /** Builds the answer, where its status depends on the output. */
  respond?(output: Output): Response;
}

export type Endpoint = ((ctx: Context) => Promise<Response>) & EndpointOptions<unknown> & {
  useCase: UseCase<unknown>;
};

/** A JSON endpoint over one use case. Its input is the path's parameters, with the query of a GET or else the body. */
export function endpoint<Output>(useCase: UseCase<Output>, options: EndpointOptions<Output>): Endpoint {
  const handle = async (ctx: Context): Promise<Response> => {
    const given = ctx.req.method === "GET" || ctx.req.method === "HEAD"
      ? ctx.req.url.includes("?") ? typedFields(useCase.input, ctx.url.searchParams) : {}
      : await readJsonObject(ctx, options.bodyLimit);
    const result = given instanceof Refusal
      ? given
      : await useCase(ctx.state.call, { ...given, ...ctx.params });
    if (result instanceof Refusal) return problem(result);
    if (options.respond) return options.respond(result);
    return options.returns
      ? Response.json(result, { status: options.status })
      : new Response(null, { status: options.status ?? 204 });
  };
  return Object.assign(handle, options, { useCase });
}
