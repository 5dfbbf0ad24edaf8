/** The lines of a backup. `docs/operations.md` describes them for users. */
import * as z from "zod";

export const FORMAT = "countersign-backup";
export const VERSION = 1;

export const headerSchema = z.object({
  format: z.literal(FORMAT),
  version: z.literal(VERSION),
  taken_at: z.iso.datetime(),
  migrations: z.array(z.string()),
  /** The last value of each sequence that has given one. */
  sequences: z.record(z.string(), z.string()),
});
export type Header = z.infer<typeof headerSchema>;

export const tableSchema = z.object({ table: z.string(), columns: z.array(z.string()) });
export type TableLine = z.infer<typeof tableSchema>;

/** The last line: the digest of all before it, and that digest's HMAC. */
export const sealSchema = z.object({ sha256: z.string(), key_id: z.string(), mac: z.string() });
export type Seal = z.infer<typeof sealSchema>;

/** Rows of the table that was named last. Each is a JSON array, of PostgreSQL's text for each value or null. */
export interface Rows {
  rows: string[];
}

export type Part = TableLine | Rows;

export interface Totals {
  tables: number;
  rows: number;
}

export function addTo(totals: Totals, part: Part): void {
  if ("rows" in part) totals.rows += part.rows.length;
  else totals.tables++;
}
