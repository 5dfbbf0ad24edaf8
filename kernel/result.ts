import * as z from "zod";
import type { RefusalKind } from "./reasons/entry.ts";
import { type ReasonCode, REASONS } from "./reasons/mod.ts";

export const reasonSchema = z.object({ code: z.string(), message: z.string() });
export type Reason = z.infer<typeof reasonSchema>;

/** An expected "no". It is returned, never thrown; only faults throw. */
export class Refusal {
  constructor(
    readonly kind: RefusalKind,
    readonly reasons: readonly Reason[],
    readonly retry_after_seconds?: number,
  ) {}

  /** Every reason, as one paragraph. */
  get message(): string {
    return this.reasons.map((reason) => reason.message).join(" ");
  }
}

export type Result<Value> = Value | Refusal;

/** `message` replaces the catalogue's sentence where the particulars help. */
export function reason(code: ReasonCode, message: string = REASONS[code][1]): Reason {
  return { code, message };
}

export function refuse(code: ReasonCode, message?: string): Refusal {
  return new Refusal(REASONS[code][0], [reason(code, message)]);
}

export function refuseFor(seconds: number, code: ReasonCode = "rate_limited"): Refusal {
  return new Refusal(REASONS[code][0], [reason(code)], Math.max(1, Math.ceil(seconds)));
}

/** For callers with nobody to answer, such as the sweep: there a refusal is a fault. */
export function orThrow<Value>(result: Result<Value>): Value {
  if (result instanceof Refusal) throw new Error(result.message, { cause: result });
  return result;
}
