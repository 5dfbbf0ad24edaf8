import * as z from "zod";
import { idSchema } from "@/kernel/ids.ts";
import { Refusal } from "@/kernel/result.ts";
import { read } from "@/kernel/templates.ts";
import { accounts, loadAccount, searchTextSchema } from "@/subsystems/entitlement/mod.ts";
import { loadCase, supportStores } from "@/subsystems/support/mod.ts";
import { accountIdSchema, type Tool, tool } from "./tool.ts";

const MOST_OFFERED = 10;

const findAccount = tool({
  name: "find_account",
  command: "find",
  title: "Find an account",
  description:
    "Find accounts by name, external id or a person's email, and offer them to the representative.",
  needs: "no_subject",
  permission: "accounts.read",
  fields: z.strictObject({ query: searchTextSchema.describe("The name, id or email alone.") }),
  async run(call, { query }) {
    const found = await accounts.find(call, { query, limit: MOST_OFFERED });
    if (found instanceof Refusal) return found;
    const account_ids = found.accounts.map(({ id }) => id);
    const { length } = account_ids;
    return {
      account_ids,
      result: { accounts: account_ids.map((id) => ({ id })), more: found.next !== null },
      view: {
        title: length === 1
          ? "1 account matches"
          : length
          ? `${length} accounts match`
          : "No account matches",
        lines: found.next ? ["There may be more. Narrow the search to see them."] : [],
        pick: length > 0,
      },
    };
  },
});

const proposal = read({
  action: "case.propose_subject",
  permission: "cases.work",
  input: z.strictObject({ case_id: idSchema, account_id: idSchema }),
  load: (scope, { account_id }) => loadAccount(scope, account_id),
  answer: (scope, { case_id }) => scope.note({ case_id }),
});

const proposeSubject = tool({
  name: "propose_subject",
  command: "subject",
  title: "Propose the case's account",
  description: "Offer one account as the case's account. The representative picks it on the screen.",
  needs: "no_subject",
  permission: "cases.work",
  fields: z.strictObject({ account_id: accountIdSchema }),
  async run(call, { account_id }, { case_id }) {
    const refusal = await proposal(call, { case_id, account_id });
    if (refusal instanceof Refusal) return refusal;
    return {
      result: { note: "Offered. It is not the case's account until the representative picks it." },
      view: { title: "Is the case about this account?", pick: true },
    };
  },
});

const drafting = read({
  action: "case.draft_summary",
  permission: "cases.work",
  input: z.strictObject({ case_id: idSchema }),
  load: (scope, { case_id }) => loadCase(supportStores, scope, case_id, "work"),
  answer: () => {},
});

const draftSummary = tool({
  name: "draft_summary",
  command: "summary",
  title: "Draft a closing summary",
  description: "Draft the summary that closes the case, for the representative to review.",
  needs: "nothing",
  permission: "cases.work",
  fields: z.strictObject({
    summary: z.string().trim().min(1).max(1000).describe(
      "What was asked and what was done, without names, emails or ids.",
    ),
  }),
  async run(call, { summary }, { case_id }) {
    const refusal = await drafting(call, { case_id });
    if (refusal instanceof Refusal) return refusal;
    return {
      result: { note: "Drafted. The case stays open until the representative closes it." },
      view: { title: "Draft summary", draft: summary },
    };
  },
});

export const CASE_TOOLS: readonly Tool[] = [findAccount, proposeSubject, draftSummary];
