import { setImmediate } from "node:timers";

export const BATCH = 250;

/**
 * Pages by sequence number, holding no connection between pages. The next page is asked for before this one is
 * given, so the database works while the caller does.
 */
export async function* batchesFrom<Page extends { rows: readonly { sequence: number }[] }>(
  first: Page | Promise<Page>,
  load: (after: number) => Promise<Page>,
): AsyncIterable<Page> {
  for (let coming: Promise<Page> | undefined = Promise.resolve(first); coming;) {
    const page: Page = await coming;
    coming = page.rows.length === BATCH ? load(page.rows.at(-1)!.sequence) : undefined;
    // A caller that stops early never awaits it.
    coming?.catch(() => {});
    // The driver sends on a later turn, which would otherwise come only after the caller's work.
    if (coming) await new Promise((resolve) => setImmediate(resolve));
    yield page;
  }
}
