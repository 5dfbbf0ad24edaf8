import * as z from "zod";
import { idSchema } from "@/kernel/ids.ts";
import { emailSchema, parseInput } from "@/kernel/input.ts";
import { holds } from "@/kernel/principal.ts";
import { Refusal, type Result } from "@/kernel/result.ts";
import { machine } from "@/kernel/templates.ts";
import type { Call } from "@/kernel/use_case.ts";
import { TOOLS } from "@/subsystems/assistant/mod.ts";
import { accounts, loadReadableAccounts } from "@/subsystems/entitlement/mod.ts";
import { cases } from "@/subsystems/support/mod.ts";

type DeskTool = (typeof TOOLS)[number];

export interface ClientTool extends Pick<DeskTool, "name" | "title" | "description" | "permission"> {
  readOnly: boolean;
  input: z.ZodObject;
  run(call: Call, given: unknown, origin: string): Promise<Result<Record<string, unknown>>>;
}

/** These put something on the desk's screen, which a client does not have. */
const FOR_THE_SCREEN = ["find_account", "propose_subject", "draft_summary"];

/** Puts names to the accounts of a result whose own read was recorded. */
const nameAccounts = machine({
  action: "accounts.name",
  permission: null,
  input: z.array(idSchema),
  answer: async (scope, ids) =>
    (await loadReadableAccounts(scope, ids)).flatMap((account) =>
      account ? [{ id: account.id, external_id: account.external_id, name: account.name }] : []
    ),
});

/** A client has no connection to a case, so it names the account that it reads or the case that it prepares in. */
function inputOf({ needs, fields }: DeskTool): z.ZodObject {
  if (needs === "subject") {
    return fields.safeExtend({ case_id: idSchema.describe("An open case of yours, from list_cases.") });
  }
  if (needs !== "account") return fields;
  // At the desk, a missing email means the case's contact.
  const email = "email" in fields.shape ? { email: emailSchema.describe("The person's email.") } : {};
  return z.strictObject({
    account_id: idSchema.describe("The account's id, from find_account."),
    ...fields.shape,
    ...email,
  });
}

function fromDesk(tool: DeskTool): ClientTool {
  const input = inputOf(tool);
  return {
    ...tool,
    readOnly: tool.needs !== "subject",
    input,
    async run(call, given, origin) {
      const parsed = parseInput(input, given);
      if (parsed instanceof Refusal) return parsed;
      const { case_id = "", account_id = null, ...fields } = parsed as {
        case_id?: string;
        account_id?: string;
      };
      const [found, subject] = await Promise.all([
        tool.run(call, fields, { case_id, account_id }),
        nameAccounts(call, account_id ? [account_id] : []),
      ]);
      if (found instanceof Refusal) return found;
      const namesOthers = found.account_ids?.some((id) => id !== account_id);
      const named = namesOthers ? await nameAccounts(call, found.account_ids) : subject;
      if (named instanceof Refusal) return named;
      return {
        ...found.result,
        accounts: named,
        ...found.change_id && { confirm_at: `${origin}/cases/${case_id}` },
      };
    },
  };
}

const ACCOUNTS_FOUND = 10;

/** The desk's keeps the names from its model. A client is given them. */
const findAccount: ClientTool = {
  ...fromDesk(TOOLS.find(({ name }) => name === "find_account")!),
  async run(call, given) {
    const found = await accounts.find(call, { ...given as object, limit: ACCOUNTS_FOUND });
    return found instanceof Refusal ? found : { accounts: found.accounts, more: found.next !== null };
  },
};

const listCases: ClientTool = {
  name: "list_cases",
  title: "List your open cases",
  description:
    "List the open cases of the person you act for. Changes are prepared in one; only that person can open one.",
  permission: "cases.work",
  readOnly: true,
  input: z.strictObject({}),
  async run(call, _given, origin) {
    const open = await cases.list(call, { status: "open" });
    if (open instanceof Refusal) return open;
    return {
      cases: open.cases.map(({ id, number, account }) => ({ id, number, account })),
      open_one_at: `${origin}/cases/new?account={account_id}`,
    };
  },
};

const CLIENT_TOOLS = [
  findAccount,
  ...TOOLS.filter(({ name }) => !FOR_THE_SCREEN.includes(name)).map(fromDesk),
  listCases,
];

/** The desk's own read and prepare tools, as far as the caller's rights go. None confirms or approves. */
export function toolsFor({ principal }: Call): ClientTool[] {
  return CLIENT_TOOLS.filter(({ permission, readOnly }) =>
    holds(principal, permission) && (readOnly || holds(principal, "cases.work"))
  );
}
