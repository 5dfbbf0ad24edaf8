import * as z from "zod";
import { Refusal } from "@/kernel/result.ts";
import { type AccountHistory, accountViews } from "@/subsystems/support/mod.ts";
import type { Cell } from "../../model/view.ts";
import { type Tool, tool } from "./tool.ts";

const MOST_PERIODS = 12;
const MOST_CHANGES = 5;

const KINDS = { term: "Plan", addon: "Add-on", grant: "Grant", hold: "Hold" };

export const accountHistory: Tool = tool({
  name: "account_history",
  command: "history",
  title: "The account's history",
  description:
    "List the account's past and present plans, add-ons, grants and holds, and its latest changes.",
  needs: "account",
  permission: "accounts.read",
  fields: z.strictObject({}),
  async run(call, _fields, { account_id }) {
    const history = await accountViews.history(call, { account_id, limit: MOST_CHANGES });
    if (history instanceof Refusal) return history;
    const periods = history.periods.slice(0, MOST_PERIODS);
    const more = history.next !== null || history.periods.length > periods.length;
    return {
      // Reasons, contacts and diffs hold what people typed, so the fields are picked one by one.
      result: {
        periods: periods.map(({ id, kind, key, source, quota, starts_at, ends_at, state }) => ({
          ...kind === "grant" && { grant_id: id },
          ...{ kind, key, source, quota, starts_at, ends_at, state },
        })),
        changes: history.changes.map(({ summary, status, prepared_at }) => ({
          summary,
          status,
          prepared_at,
        })),
        more,
      },
      view: {
        title: "History",
        lines: more ? ["These are the latest. The account's page has the rest."] : [],
        facts: history.changes.map(({ summary, status }) => ({
          label: summary,
          value: status.replace("_", " "),
        })),
        table: { columns: ["Kind", "What", "From", "Until", "State"], rows: periods.map(row) },
      },
    };
  },
});

function row({ kind, label, source, starts_at, ends_at, state }: AccountHistory["periods"][number]): Cell[] {
  const what = source && source !== "free" ? `${label} (${source})` : label;
  return [KINDS[kind], what, { instant: starts_at }, ends_at ? { instant: ends_at } : "No end", state];
}
