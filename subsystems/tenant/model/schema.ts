import * as z from "zod";
import { entryOf, type Section, section } from "@/kernel/config.ts";
import { keySchema } from "@/kernel/ids.ts";

export const settingValueSchema = z.union([
  z.boolean(),
  z.number(),
  z.string(),
  z.array(z.string()),
  z.record(z.string(), z.string()),
]);
export type SettingValue = z.infer<typeof settingValueSchema>;

const described = { label: z.string().min(1), description: z.string().min(1) };
const common = {
  ...described,
  level: z.enum(["tenant", "mailbox"]),
  overridable: z.boolean().default(false),
  default: settingValueSchema,
};
const choices = z.array(z.string().min(1)).min(1);
const size = z.int().min(1).max(10_000);

const declarationSchema = z.discriminatedUnion("type", [
  z.strictObject({ ...common, type: z.literal("boolean") }),
  z.strictObject({ ...common, type: z.enum(["integer", "number"]), min: z.number(), max: z.number() }),
  z.strictObject({ ...common, type: z.enum(["choice", "choice_list"]), choices }),
  z.strictObject({ ...common, type: z.literal("text"), max_length: size }),
  z.strictObject({ ...common, type: z.literal("text_list"), max_items: size, max_length: size }),
  z.strictObject({
    ...common,
    type: z.literal("text_map"),
    keys: z.array(keySchema).min(1),
    max_length: size,
  }),
]);
export type SettingDeclaration = z.infer<typeof declarationSchema>;

const settingsSchemaSchema = z.strictObject({
  live_setting: keySchema.optional(),
  settings: z.record(keySchema, declarationSchema).default({}),
  jobs: z.record(keySchema, z.strictObject({ ...described, scope: z.enum(["tenant", "mailbox"]) })).default(
    {},
  ),
}).superRefine(({ live_setting, settings }, context) => {
  const mistake = (path: string[], message: string): void =>
    context.addIssue({ code: "custom", path, message });
  for (const [name, declared] of Object.entries(settings)) {
    if (!accepts(declared, declared.default)) {
      mistake(["settings", name, "default"], `expected ${rangeInWords(declared)}`);
    }
    if (declared.overridable && declared.level === "mailbox") {
      mistake(["settings", name, "overridable"], "only a tenant setting can be overridable");
    }
  }
  const live = live_setting && entryOf(settings, live_setting);
  // A new mailbox takes the defaults without any approval, so it must not start out live.
  if (live_setting && !(live && live.level === "mailbox" && live.default === false)) {
    mistake(["live_setting"], "expected a boolean mailbox setting whose default is false");
  }
});

/** What can be set on a tenant, and the jobs that it can be asked to run. */
export type SettingsSchema = z.infer<typeof settingsSchemaSchema>;

export const settingsSchemaOf: Section<SettingsSchema> = section(
  "tenant_settings.yaml",
  () => settingsSchemaSchema,
);

export function accepts(declared: SettingDeclaration, value: unknown): boolean {
  return valuesOf(declared).safeParse(value).success;
}

function valuesOf(declared: SettingDeclaration): z.ZodType {
  const line = (most: number): z.ZodString => z.string().max(most).regex(/^\P{Cc}*$/u);
  const filled = (most: number): z.ZodString => line(most).regex(/\S/);
  const distinct = (items: string[]): boolean => new Set(items).size === items.length;
  switch (declared.type) {
    case "boolean":
      return z.boolean();
    case "integer":
      return z.int().min(declared.min).max(declared.max);
    case "number":
      return z.number().min(declared.min).max(declared.max);
    case "choice":
      return z.enum(declared.choices);
    case "choice_list":
      return z.array(z.enum(declared.choices)).refine(distinct);
    case "text":
      return line(declared.max_length);
    case "text_list":
      return z.array(filled(declared.max_length)).max(declared.max_items).refine(distinct);
    case "text_map":
      return z.record(z.enum(declared.keys), filled(declared.max_length));
  }
}

/** What a setting takes, to follow "expected". */
export function rangeInWords(declared: SettingDeclaration): string {
  switch (declared.type) {
    case "boolean":
      return "true or false";
    case "integer":
      return `a whole number from ${declared.min} to ${declared.max}`;
    case "number":
      return `a number from ${declared.min} to ${declared.max}`;
    case "choice":
      return `one of ${declared.choices.join(", ")}`;
    case "choice_list":
      return `a list, without repeats, from ${declared.choices.join(", ")}`;
    case "text":
      return `one line of at most ${declared.max_length} characters`;
    case "text_list":
      return `a list of at most ${declared.max_items} different lines, of 1 to ${declared.max_length} characters`;
    case "text_map":
      return `a line of 1 to ${declared.max_length} characters for each of ${declared.keys.join(", ")}`;
  }
}
