import * as z from "zod";
import { idSchema } from "@/kernel/ids.ts";
import { parseInput } from "@/kernel/input.ts";
import { oncePer } from "@/kernel/once_per.ts";
import type { Permission } from "@/kernel/permissions.ts";
import { holds, type Principal } from "@/kernel/principal.ts";
import { Refusal, refuse, type Result } from "@/kernel/result.ts";
import { machine } from "@/kernel/templates.ts";
import type { Call } from "@/kernel/use_case.ts";
import { loadAccount } from "@/subsystems/entitlement/mod.ts";
import type { Case } from "@/subsystems/support/mod.ts";
import type { Finding } from "../../model/view.ts";

/** Where a tool runs. The case comes from the connection, and so does the account once the case has one. */
export interface Place {
  case_id: string;
  account_id: string | null;
}

/** A tool only reads or prepares, and only through use cases. Each is also a typed command. */
export interface Tool<Fields = Record<string, unknown>> {
  name: string;
  /** Without its slash. */
  command: string;
  title: string;
  /** When to use it, for people and for the model. */
  description: string;
  /** With `account`, it runs on the case's subject or, until there is one, on an `account_id` that is added to its fields. */
  needs: "subject" | "no_subject" | "account" | "nothing";
  /** It is offered only to holders. Its use cases decide for themselves. */
  permission: Permission;
  /** Strict. Their order is that of the command's arguments. */
  fields: z.ZodObject & z.ZodType<Fields>;
  run(call: Call, fields: Fields, place: Place): Promise<Result<Finding>>;
}

export type Outcome = Finding & { ok: boolean };

/** Infers the type of a tool's fields from their schema. */
export function tool<Fields>(definition: Tool<Fields>): Tool {
  return definition as unknown as Tool;
}

export const accountIdSchema: z.ZodString = idSchema.describe("The account's id, from find_account.");

const withAccount = oncePer(({ fields }: Tool) =>
  z.strictObject({ account_id: accountIdSchema, ...fields.shape })
);

export function argumentsOf(tool: Tool, { account_id }: Case): z.ZodObject {
  return tool.needs === "account" && !account_id ? withAccount(tool) : tool.fields;
}

/** Why a tool is not offered, if it is not. */
export function unfit(tool: Tool, principal: Principal, supportCase: Case): Refusal | undefined {
  if (!holds(principal, tool.permission)) return refuse("permission_missing");
  if (supportCase.closed_at) return refuse("case_closed");
  if (tool.needs === "subject" && !supportCase.account_id) return refuse("no_subject");
  if (tool.needs === "no_subject" && supportCase.account_id) return refuse("subject_only");
}

const readable = machine({
  action: "account.read",
  permission: "accounts.read",
  input: z.strictObject({ account_id: idSchema }),
  load: (scope, { account_id }) => loadAccount(scope, account_id),
  answer: () => true,
});

/** The one way that a tool runs, for the model and for commands. */
export async function runTool(
  call: Call,
  supportCase: Case,
  tool: Tool,
  given: Record<string, unknown>,
): Promise<Outcome> {
  const subject = supportCase.account_id;
  const { account_id: named = subject, ...rest } = given;
  const fields = unfit(tool, call.principal, supportCase) ??
    (subject && named !== subject ? refuse("subject_only") : undefined) ??
    parseInput(argumentsOf(tool, supportCase), subject ? rest : given);
  if (fields instanceof Refusal) return failure(tool.title, fields);

  const { account_id = subject, ...own } = fields as { account_id?: string };
  const found = await tool.run(call, tool.needs === "account" ? own : fields, {
    case_id: supportCase.id,
    account_id,
  });
  if (found instanceof Refusal) {
    // A refusal can say something of an account too. The turn is already tied to the case's own.
    const about = account_id && !subject && await readable(call, { account_id }) === true;
    return { ...failure(tool.title, found), account_ids: about ? [account_id] : [] };
  }
  if (!account_id || tool.needs === "nothing") return { ...found, ok: true };
  return { account_ids: [account_id], ...found, result: { account_id, ...found.result }, ok: true };
}

export function failure(title: string, { reasons }: Refusal): Outcome {
  return {
    ok: false,
    result: { refused: reasons },
    view: { title, tone: "bad", lines: reasons.map(({ message }) => message) },
  };
}
