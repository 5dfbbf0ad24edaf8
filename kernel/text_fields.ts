import * as z from "zod";

/**
 * Forms and query strings hold only text. This gives each field the type that the schema declares for it,
 * and drops empty ones; what does not convert is left as text for the schema to refuse.
 */
export function typedFields(schema: z.ZodType, fields: URLSearchParams): Record<string, unknown> {
  return Object.fromEntries(
    [...new Set(fields.keys())].flatMap((name) => {
      const texts = fields.getAll(name).filter((text) => text !== "");
      return texts.length ? [[name, convert(fieldSchema(schema, name), texts)]] : [];
    }),
  );
}

function fieldSchema(schema: z.core.$ZodType, name: string): z.core.$ZodType | undefined {
  if (schema instanceof z.ZodObject) return schema.shape[name];
  if (schema instanceof z.ZodUnion) return schema.options.map((one) => fieldSchema(one, name)).find(Boolean);
  return undefined;
}

function convert(schema: z.core.$ZodType | undefined, texts: string[]): unknown {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodNullable) {
    return convert(schema.unwrap(), texts);
  }
  if (schema instanceof z.ZodArray) return texts.map((text) => convert(schema.element, [text]));
  // The last value wins, so a checkbox can follow a hidden field that says "false".
  const text = texts.at(-1)!;
  if (schema instanceof z.ZodNumber && /^-?\d+(\.\d+)?$/.test(text.trim())) return Number(text);
  if (schema instanceof z.ZodBoolean && ["true", "on", "false"].includes(text)) return text !== "false";
  return text;
}
