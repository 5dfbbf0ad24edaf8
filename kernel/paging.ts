import * as z from "zod";
import { idSchema } from "./ids.ts";
import { LIMITS } from "./limits.ts";
import type { Scope } from "./use_case.ts";

/** Starts a `next` that is sealed. No row's key does. */
const SEALED = "~";

/** Of the batches that follow a scan's first. */
const SMALLEST_BATCH = 10;
const LARGEST_BATCH = 500;

/** The fields that every paged list takes. `after` is the `next` of the page before. */
export const pageFields = {
  after: idSchema.optional(),
  limit: z.int().min(1).max(LIMITS.page_size).default(50),
};

/** `after` for a scanned list whose keys have a form of their own. */
export function afterSchema(key: RegExp): z.ZodOptional<z.ZodString> {
  const form = new RegExp(`${key.source}|^${SEALED}[\\w-]{1,199}$`);
  return z.string().regex(form, "expected the `next` of the page before").optional();
}

export interface PageRequest {
  after?: string;
  limit: number;
}

export interface Page<Item> {
  items: Item[];
  /** Null on the last page. */
  next: string | null;
}

export interface Scan<Row, Item> {
  /** The next rows in key order. Fewer than `count` say that the list has ended; more are welcome. */
  fetch(after: string | undefined, count: number): Promise<Row[]>;
  key(row: Row): string;
  /** Those of a batch that the caller may see: one entry for each row, undefined where it is hidden. */
  show(rows: Row[]): (Item | undefined)[] | Promise<(Item | undefined)[]>;
}

/** A page of a list that hides nothing. */
export async function pageOf<Row extends { id: string }>(
  { after, limit }: PageRequest,
  fetch: Scan<Row, Row>["fetch"],
): Promise<Page<Row>> {
  const rows = await fetch(after, limit + 1);
  return { items: rows.slice(0, limit), next: rows.length > limit ? rows[limit - 1]!.id : null };
}

/**
 * Scans until the page is full or the bound is reached, so hidden rows never crowd out readable ones. At the
 * bound the last row may be hidden, so `next` is then sealed. One that does not open starts the list again.
 */
export async function scanPage<Row, Item>(
  { cursors }: Pick<Scope, "cursors">,
  request: PageRequest,
  scan: Scan<Row, Item>,
): Promise<Page<Item>> {
  const items: Item[] = [];
  let after = request.after?.startsWith(SEALED) ? cursors.open(request.after.slice(1)) : request.after;
  let lastShown: string | null = null;
  let count = request.limit + 1;
  for (let scanned = 0; scanned < LIMITS.rows_scanned_per_page;) {
    const rows = await scan.fetch(after, count);
    const shown = await scan.show(rows);
    for (const [index, row] of rows.entries()) {
      after = scan.key(row);
      const item = shown[index];
      if (item === undefined) continue;
      if (items.length === request.limit) return { items, next: lastShown };
      items.push(item);
      lastShown = after;
    }
    if (rows.length < count) return { items, next: null };
    scanned += count;
    // Twice what would fill the page, at the rate at which rows have been readable so far.
    const missing = request.limit + 1 - items.length;
    count = Math.min(LARGEST_BATCH, SMALLEST_BATCH + Math.ceil(2 * missing * scanned / items.length));
  }
  return { items, next: SEALED + cursors.seal(after!) };
}
