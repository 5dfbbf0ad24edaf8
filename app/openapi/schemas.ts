import * as z from "zod";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** What a caller may send: a field with a default is optional. */
export function requestSchema(schema: z.ZodType): JsonSchema {
  const { $schema: _, ...json } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  return json;
}

/** Answers may gain fields, so none forbids more. */
export function answerSchema(schema: z.ZodType): JsonSchema {
  const { $schema: _, ...json } = z.toJSONSchema(schema, {
    unrepresentable: "any",
    override({ jsonSchema }): void {
      if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
    },
  });
  return json;
}

/** The schema of one field of an object, or of the first of a union of objects. */
export function fieldOf(schema: JsonSchema, name: string): JsonSchema | undefined {
  const first = (schema.oneOf ?? schema.anyOf)?.[0];
  return first ? fieldOf(first, name) : schema.properties?.[name] as JsonSchema | undefined;
}

/** An object, or each of a union of objects, without the named fields. */
export function without(schema: JsonSchema, names: string[]): JsonSchema {
  const { oneOf, anyOf, properties, required } = schema;
  const kept = (name: string): boolean => !names.includes(name);
  return {
    ...schema,
    oneOf: oneOf?.map((option) => without(option, names)),
    anyOf: anyOf?.map((option) => without(option, names)),
    properties: properties && Object.fromEntries(Object.entries(properties).filter(([name]) => kept(name))),
    required: required?.some(kept) ? required.filter(kept) : undefined,
  };
}
