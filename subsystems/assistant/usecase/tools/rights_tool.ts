import * as z from "zod";
import { Refusal } from "@/kernel/result.ts";
import { explanations } from "@/subsystems/support/mod.ts";
import { type Tool, tool } from "./tool.ts";

const OUTCOMES = { allow: "Yes", needs_approval: "With approval", deny: "No" };

export const whatMayIDo: Tool = tool({
  name: "what_may_i_do",
  command: "may",
  title: "What may I do?",
  description: "Say which changes the representative may make in this case, and within which limits.",
  needs: "nothing",
  permission: "accounts.read",
  fields: z.strictObject({}),
  async run(call, _fields, { case_id, account_id }) {
    const rights = await explanations.rights(call, { case_id: case_id || undefined });
    if (rights instanceof Refusal) return rights;
    const changes = rights.changes.map(({ kind, title, outcome, reasons, limits }) => {
      const conditions = outcome === "deny" ? reasons : [...reasons, ...limits];
      return { kind, title, outcome, conditions: conditions.map(({ message }) => message) };
    });
    return {
      account_ids: account_id ? [account_id] : [],
      result: { changes: changes.map(({ title: _, ...change }) => change) },
      view: {
        title: account_id ? "What you may do in this case" : "What you may do",
        table: {
          columns: ["Change", "May you?", "Conditions"],
          rows: changes.map((
            { title, outcome, conditions },
          ) => [title, OUTCOMES[outcome], conditions.join(" ")]),
        },
      },
    };
  },
});
