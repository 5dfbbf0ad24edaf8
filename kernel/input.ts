import * as z from "zod";
import { LIMITS } from "./limits.ts";
import { reason, Refusal, refuse, type Result } from "./result.ts";

const MOST_PROBLEMS_SHOWN = 10;

/** Addresses are stored and compared in lower case. */
export const emailSchema: z.ZodType<string, string> = z.string().trim().toLowerCase().max(320).regex(
  /^[^\s@]+@[^\s@]+$/,
  "expected an email address",
);

/** Why a person did something, in their own words. */
export const justificationSchema: z.ZodString = z.string().trim().min(1).max(LIMITS.reason_characters);

/** The one gate between a caller's data and a use case. */
export function parseInput<Input>(schema: z.ZodType<Input>, input: unknown): Result<Input> {
  const flaw = findFlaw(input, LIMITS.nesting_depth);
  if (flaw) return refuse("invalid_input", flaw);
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  return new Refusal(
    "invalid",
    parsed.error.issues.slice(0, MOST_PROBLEMS_SHOWN).map(({ path, message }) =>
      reason(
        "invalid_input",
        `${path.length ? `${path.join(".")}: ` : ""}${message}`.slice(0, 400).toWellFormed(),
      )
    ),
  );
}

/** Finds what no schema should have to think about: runaway nesting, and text that cannot be stored. */
function findFlaw(value: unknown, depthLeft: number): string | undefined {
  if (typeof value === "string") {
    return value.includes("\0") || !value.isWellFormed()
      ? "Text may not hold a NUL character or half of a surrogate pair."
      : undefined;
  }
  if (typeof value !== "object" || value === null) return undefined;
  if (depthLeft === 0) return `The input is nested more than ${LIMITS.nesting_depth} levels deep.`;
  if (Array.isArray(value)) {
    return value.reduce((flaw, item) => flaw ?? findFlaw(item, depthLeft - 1), undefined);
  }
  for (const key in value) {
    const flaw = findFlaw(key, 0) ?? findFlaw((value as Record<string, unknown>)[key], depthLeft - 1);
    if (flaw) return flaw;
  }
  return undefined;
}
