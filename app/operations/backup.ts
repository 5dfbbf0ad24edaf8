import * as z from "zod";
import { writeBackup } from "@/adapters/backup/file.ts";
import { addTo, type Part, type Totals } from "@/adapters/backup/format.ts";
import { withSnapshot } from "@/adapters/backup/snapshot.ts";
import { Refusal, type Result } from "@/kernel/result.ts";
import { read } from "@/kernel/templates.ts";
import type { Instant } from "@/kernel/time.ts";
import { commandLineCall } from "../command.ts";
import type { System } from "../system.ts";

export interface Summary extends Totals {
  taken_at: Instant;
}

/** Hears how many rows have been handled so far. */
export type OnRows = (rows: number) => void;

/** Nothing is read before this record is durable, so every backup holds the record of its own making. */
const recordBackup = read({
  action: "instance.back_up",
  permission: "data.export",
  input: z.strictObject({}),
  answer: () => true,
});

export async function* tallied(
  parts: AsyncIterable<Part>,
  totals: Totals,
  onRows: OnRows,
): AsyncIterable<Part> {
  for await (const part of parts) {
    addTo(totals, part);
    onRows(totals.rows);
    yield part;
  }
}

export async function backUp(system: System, path: string, onRows: OnRows): Promise<Result<Summary>> {
  const allowed = await recordBackup(await commandLineCall(system), {});
  if (allowed instanceof Refusal) return allowed;
  const summary = { taken_at: "", tables: 0, rows: 0 };
  await withSnapshot(system.runtime, (header, parts) => {
    summary.taken_at = header.taken_at;
    return writeBackup(path, system.keyring("backup")[0], header, tallied(parts, summary, onRows));
  });
  return summary;
}
