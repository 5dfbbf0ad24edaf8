import * as z from "zod";
import { keySchema } from "@/kernel/ids.ts";
import { emailSchema } from "@/kernel/input.ts";

export const HIGHEST_LEVEL = 9;

// deno-lint-ignore no-control-regex
const ONE_LINE = /^[^\x00-\x1f\x7f-\x9f]*$/;

export const nameSchema: z.ZodString = z.string().trim().min(1).max(100).regex(
  ONE_LINE,
  "expected one line of text",
);

/** A key or nothing, never free text: decisions copy it into the audit chain. */
const positionSchema = z.union([keySchema, z.literal("")]);

/** Policies can read the level, the department and the function. */
export const employeeSchema = z.strictObject({
  email: emailSchema,
  name: nameSchema,
  level: z.int().min(1).max(HIGHEST_LEVEL),
  department: positionSchema,
  function: positionSchema,
});

export type Employee = z.infer<typeof employeeSchema> & { id: string };

export const passwordSchema: z.ZodString = z.string().max(1024);

export const newPasswordSchema: z.ZodString = passwordSchema.min(12, "use 12 characters or more");
