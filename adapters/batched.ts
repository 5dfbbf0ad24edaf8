import { nextTick } from "node:process";

interface Waiter<Item, Answer> {
  item: Item;
  resolve(answer: Answer): void;
  reject(error: unknown): void;
}

const LARGEST_BATCH = 1000;

/**
 * Gathers concurrent calls into one run of `handle`, which answers each item by position. One batch runs at a
 * time, and it starts only after all of its callers have arrived, so none is given an answer older than its call.
 */
export function batched<Item, Answer>(
  handle: (items: Item[]) => Promise<readonly Answer[]>,
): (item: Item) => Promise<Answer> {
  const waiting: Waiter<Item, Answer>[] = [];
  let running = false;

  async function drain(): Promise<void> {
    while (waiting.length) {
      // Lets all that is running join in. A whole turn of the event loop would cost a millisecond on Deno 2.5.
      await new Promise(nextTick);
      const batch = waiting.splice(0, LARGEST_BATCH);
      try {
        const answers = await handle(batch.map(({ item }) => item));
        batch.forEach((waiter, index) => waiter.resolve(answers[index] as Answer));
      } catch (error) {
        for (const waiter of batch) waiter.reject(error);
      }
    }
    running = false;
  }

  return (item) =>
    new Promise((resolve, reject) => {
      waiting.push({ item, resolve, reject });
      if (running) return;
      running = true;
      void drain();
    });
}
