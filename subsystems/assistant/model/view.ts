import * as z from "zod";

/** Text, or an instant for the screen to write in its viewer's zone. */
const cellSchema = z.union([z.string(), z.object({ instant: z.iso.datetime() })]);

/** A tool's result as people see it. The screen draws any of these without knowing the tool. */
export const viewSchema = z.object({
  title: z.string(),
  tone: z.enum(["good", "warn", "bad"]).optional(),
  /** Sentences, such as a verdict, its reasons and their remedies. */
  lines: z.array(z.string()).optional(),
  facts: z.array(z.object({ label: z.string(), value: cellSchema })).optional(),
  table: z.object({ columns: z.array(z.string()), rows: z.array(z.array(cellSchema)) }).optional(),
  /** The result's accounts are offered as the case's subject. Only a person's click chooses one. */
  pick: z.boolean().optional(),
  /** A closing summary, for a person to review. */
  draft: z.string().optional(),
});

export type Cell = z.infer<typeof cellSchema>;
export type View = z.infer<typeof viewSchema>;

/** What a tool found or prepared. */
export type Finding = {
  /** What the model is told: ids, keys, numbers and our own sentences. Never a name, an address or a label. */
  result: Record<string, unknown>;
  view: View;
  /** The accounts that it is about, if not the one that the tool ran on. */
  account_ids?: string[];
  change_id?: string;
};
