import * as z from "zod";
import { type Attributes, BLANK_ATTRIBUTES, GOVERNED_ACTIONS } from "@/kernel/attributes.ts";
import { parseYaml } from "@/kernel/config.ts";
import { OUTCOMES } from "./replay.ts";
import { groupsOf, type PolicySet } from "@/subsystems/policy/mod.ts";
import { applyPolicies } from "./decide.ts";

const TYPES: Record<string, z.ZodType> = { string: z.string(), number: z.int(), boolean: z.boolean() };

function optionalFields<Value>(
  blank: Record<string, Value>,
  schemaOf: (value: Value) => z.ZodType,
): z.ZodType {
  const shape = Object.entries(blank).map(([name, value]) => [name, schemaOf(value).optional()]);
  return z.strictObject(Object.fromEntries(shape)).default({});
}

const attributesSchema = optionalFields<Record<string, unknown>>(
  BLANK_ATTRIBUTES,
  (group) => optionalFields(group, (blank) => TYPES[typeof blank]!),
) as z.ZodType<Record<string, object | undefined>>;

export const casesSchema = z.strictObject({
  defaults: attributesSchema,
  cases: z.array(z.strictObject({
    name: z.string().trim().min(1),
    action: z.enum(GOVERNED_ACTIONS),
    attributes: attributesSchema,
    approved: z.array(z.string()).default([]),
    outcome: z.enum(OUTCOMES),
    reasons: z.array(z.string()).default([]),
  })).min(1),
});

interface Answer {
  outcome: (typeof OUTCOMES)[number];
  reasons: string[];
}

export interface CaseResults {
  passed: number;
  failures: { name: string; expected: Answer; actual: Answer }[];
  /** The policies that no case leaves unmet. Any of them could be deleted, and every case would answer the same. */
  uncovered: string[];
}

/** Decides each case as the decision point would. Throws a `ConfigError` for a mistake in the text. */
export function runCases(set: PolicySet, file: string, text: string): CaseResults {
  const { defaults, cases } = parseYaml(file, text, casesSchema);
  const results = cases.map(({ name, action, attributes: given, approved, outcome, reasons }) => {
    const kind = action.startsWith("change.") ? { kind: action.slice("change.".length) } : {};
    const groups = groupsOf(action).map((group) => [
      group,
      { ...BLANK_ATTRIBUTES[group], ...defaults[group], ...group === "change" && kind, ...given[group] },
    ]);
    const attributes: Attributes = { ...Object.fromEntries(groups), action, approved };
    const decision = applyPolicies(set.governing, attributes, []);
    const actual = { outcome: decision.outcome, reasons: decision.reasons.map(({ code }) => code).sort() };
    return { name, expected: { outcome, reasons: reasons.toSorted() }, actual };
  });
  const failures = results.filter(({ expected, actual }) =>
    JSON.stringify(expected) !== JSON.stringify(actual)
  );
  const covered = new Set(results.flatMap(({ actual }) => actual.reasons));
  const uncovered = set.policies.map(({ key }) => key).filter((key) => !covered.has(key));
  return { passed: results.length - failures.length, failures, uncovered };
}
