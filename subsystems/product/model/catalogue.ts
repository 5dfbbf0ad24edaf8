import * as z from "zod";
import { entryOf, type Section, section } from "@/kernel/config.ts";
import { keySchema } from "@/kernel/ids.ts";

const name = z.string().trim().min(1).max(100);

/** `true` includes an unmetered feature; a metered one takes an amount. */
const includedSchema = z.record(
  keySchema,
  z.union([z.literal(true), z.int().min(0), z.literal("unlimited")], {
    error: "expected true, a whole number or unlimited",
  }),
);

const shape = z.strictObject({
  features: z.record(
    keySchema,
    z.strictObject({
      name,
      metered: z.boolean().default(false).describe("Plans give an amount of it, and amounts add up."),
      operations: z.record(keySchema, name).default({}).describe(
        "What people do with it, worded to follow “may”.",
      ),
    }),
  ),
  plans: z.record(
    keySchema,
    z.strictObject({
      name,
      features: includedSchema.default({}),
      retired: z.boolean().default(false).describe("Kept for its subscribers, and given to nobody new."),
    }),
  ).describe("Lowest first: the order is the rank."),
  addons: z.record(keySchema, z.strictObject({ name, plans: z.array(keySchema), features: includedSchema }))
    .default({}),
  usage: z.strictObject({ people: keySchema.optional(), mailboxes: keySchema.optional() }).default({})
    .describe("The metered features that limit an account's active people, and its tenant's mailboxes."),
});

export type Catalogue = z.infer<typeof shape>;
export type Included = z.infer<typeof includedSchema>;

export const catalogueOf: Section<Catalogue> = section(
  "catalogue.yaml",
  () => shape.superRefine(checkReferences),
);

function checkReferences(catalogue: Catalogue, context: z.RefinementCtx): void {
  const mistake = (path: PropertyKey[], message: string): void =>
    context.addIssue({ code: "custom", path, message });
  if (Object.keys(catalogue.plans).length === 0) mistake(["plans"], "there must be at least one plan");
  for (const group of ["plans", "addons"] as const) {
    for (const [key, { features }] of Object.entries(catalogue[group])) {
      for (const [featureKey, amount] of Object.entries(features)) {
        const path = [group, key, "features", featureKey];
        const feature = entryOf(catalogue.features, featureKey);
        if (!feature) mistake(path, "no such feature is declared");
        else if (feature.metered === (amount === true)) {
          mistake(
            path,
            feature.metered
              ? "a metered feature takes a number or unlimited"
              : "an unmetered feature takes true",
          );
        }
      }
    }
  }
  for (const [key, { plans }] of Object.entries(catalogue.addons)) {
    plans.forEach((plan, index) => {
      if (!entryOf(catalogue.plans, plan)) {
        mistake(["addons", key, "plans", index], `there is no plan ${plan}`);
      }
    });
  }
  for (const [key, { operations }] of Object.entries(catalogue.features)) {
    for (const operation of Object.keys(operations)) {
      const owner = featureOfOperation(catalogue, operation);
      if (owner !== key) {
        mistake(["features", key, "operations", operation], `${owner} already has this operation`);
      }
    }
  }
  for (const [counted, key] of Object.entries(catalogue.usage)) {
    if (!entryOf(catalogue.features, key)?.metered) mistake(["usage", counted], "expected a metered feature");
  }
}

/** A higher plan has a higher rank. */
export function rankOf(catalogue: Catalogue, plan: string): number {
  return Object.keys(catalogue.plans).indexOf(plan);
}

export function featureOfOperation(catalogue: Catalogue, operation: string): string | undefined {
  return Object.entries(catalogue.features).find(([, { operations }]) => entryOf(operations, operation))?.[0];
}

/** What people call a feature, plan or add-on. One that has left the catalogue goes by its key. */
export function nameIn(entries: Readonly<Record<string, { name: string }>>, key: string): string {
  return entryOf(entries, key)?.name ?? key;
}

/** What a form, a command or the model may choose from. A retired plan is offered to nobody. */
export function offered(
  entries: Readonly<Record<string, { name: string; retired?: boolean }>>,
): { value: string; label: string }[] {
  return Object.entries(entries).filter(([, { retired }]) => !retired)
    .map(([value, { name }]) => ({ value, label: name }));
}
