import * as z from "zod";
import { oncePer } from "@/kernel/once_per.ts";

/** One argument of a tool, as commands and their completion need it. */
export const fieldSchema = z.object({
  name: z.string(),
  description: z.string(),
  required: z.boolean(),
  /** `text` takes the rest of the line, and `pairs` takes any number of `name=value`. */
  type: z.enum(["word", "number", "boolean", "text", "pairs"]),
  /** An `alias` may be typed in place of an id, unless two choices share it. */
  choices: z.array(z.object({ value: z.string(), label: z.string(), alias: z.string().optional() })),
});

export type Field = z.infer<typeof fieldSchema>;
export type Choice = Field["choices"][number];

/** The values that fields of a given name can take in one case. */
export type Choices = Readonly<Record<string, Choice[]>>;

interface Property {
  type?: string;
  description?: string;
  enum?: string[];
}

export interface Parameters {
  type: "object";
  properties: Record<string, Property>;
  required: string[];
  additionalProperties: false;
}

const FREE_TEXT = ["reason", "summary", "query"];
const TYPES: Record<string, Field["type"]> = {
  integer: "number",
  number: "number",
  boolean: "boolean",
  object: "pairs",
};

/** Some servers compile these into a grammar and fail on them. The schema still enforces them here. */
const LEFT_OUT = ["pattern", "minLength", "maxLength", "maximum", "propertyNames", "format"];

/** The plainest JSON Schema of a tool's arguments. */
export const parametersOf: (schema: z.ZodObject) => Parameters = oncePer((schema) => {
  const { properties = {}, required = [] } = z.toJSONSchema(schema, {
    io: "input",
    unrepresentable: "any",
    override: ({ jsonSchema }) => LEFT_OUT.forEach((keyword) => delete jsonSchema[keyword]),
  });
  return { type: "object", properties, required, additionalProperties: false } as Parameters;
});

export function fieldsOf({ properties, required }: Parameters, choices: Choices): Field[] {
  return Object.entries(properties).map(([name, property]) => ({
    name,
    description: property.description ?? "",
    required: required.includes(name),
    type: FREE_TEXT.includes(name) ? "text" : TYPES[property.type ?? ""] ?? "word",
    choices: property.enum?.map((value) => ({ value, label: value.replaceAll("_", " ") })) ??
      choices[name] ?? [],
  }));
}

/** Tells the model which values each field takes, so that it need not guess a key. */
export function withChoices(parameters: Parameters, choices: Choices): Parameters {
  const properties = Object.entries(parameters.properties).map(([name, property]) => [
    name,
    choices[name]?.length ? { enum: choices[name].map(({ value }) => value), ...property } : property,
  ]);
  return { ...parameters, properties: Object.fromEntries(properties) };
}
