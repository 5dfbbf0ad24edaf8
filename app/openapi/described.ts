import type * as z from "zod";
import type { UseCase } from "@/kernel/use_case.ts";

/** What the OpenAPI document says of one method of one route. A handler made by `endpoint` carries one already. */
export interface Description {
  summary: string;
  /** Its input is the path's parameters, with the query of a GET or else the body. Its permission picks the credential. */
  useCase: Pick<UseCase<unknown>, "input" | "permission">;
  /** The shape of the answer. Without it the answer has no body. */
  returns?: z.ZodType;
  /** 200 with `returns` and 204 without, unless given. */
  status?: number;
  /** Further answers that are not problems, by status. */
  otherAnswers?: Record<number, { description: string; returns?: z.ZodType }>;
  /** The optional request headers that it reads, each with its meaning. */
  requestHeaders?: Record<string, string>;
}

/** Puts a handler that `endpoint` cannot build into the OpenAPI document, or adds to what `endpoint` says of one. */
export function described<Handler extends object>(
  handler: Handler,
  description: Handler extends Description ? Partial<Description> : Description,
): Handler {
  return Object.assign(handler, description);
}
