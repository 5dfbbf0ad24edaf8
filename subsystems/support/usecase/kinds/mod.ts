import * as z from "zod";
import type { ChangeKindName } from "@/kernel/attributes.ts";
import { justificationSchema } from "@/kernel/input.ts";
import { ACCOUNT_KINDS } from "./account_kinds.ts";
import type { ChangeKind } from "./change_kind.ts";
import { TENANT_KINDS } from "./tenant_kinds.ts";

export const KINDS: readonly ChangeKind[] = [...ACCOUNT_KINDS, ...TENANT_KINDS];

export function kindNamed(name: ChangeKindName): ChangeKind {
  const found = KINDS.find(({ kind }) => kind === name);
  if (!found) throw new Error(`No module handles changes of kind ${name}.`);
  return found;
}

/** What a caller asks for: a kind, a reason and that kind's fields. */
export type Proposal = { kind: ChangeKindName; reason: string } & Record<string, unknown>;

/** A proposal of one of `kinds`, together with the fields in `where`, which say where it is prepared. */
export function proposalSchema<Where extends z.ZodRawShape>(
  kinds: readonly ChangeKind[],
  where: Where,
): z.ZodType<Proposal & z.infer<z.ZodObject<Where>>> {
  const options = kinds.map(({ kind, fields }) =>
    fields.safeExtend({ ...where, kind: z.literal(kind), reason: justificationSchema })
  );
  return z.discriminatedUnion("kind", options as never) as never;
}
