import * as z from "zod";
import { type PolicySet, type PolicyText, policyTextSchema } from "./policy_set.ts";

/** A policy that was added has no `before`, and one that was removed no `after`. */
export const differenceSchema = z.object({
  key: z.string(),
  before: policyTextSchema.nullable(),
  after: policyTextSchema.nullable(),
});
export type Difference = z.infer<typeof differenceSchema>;

export function textsOf({ policies }: PolicySet): PolicyText[] {
  return policies.map((policy) => policyTextSchema.parse(policy));
}

/** Comments, layout and order make no difference. */
export function differences(from: readonly PolicyText[], to: readonly PolicyText[]): Difference[] {
  const [before, after] = [from, to].map((texts) => new Map(texts.map((text) => [text.key, text])));
  const meaning = (text: PolicyText | null): string =>
    JSON.stringify(text && { ...text, actions: text.actions.toSorted() });
  return [...new Set([...after!.keys(), ...before!.keys()])]
    .map((key) => ({ key, before: before!.get(key) ?? null, after: after!.get(key) ?? null }))
    .filter((difference) => meaning(difference.before) !== meaning(difference.after));
}
