import assert from "node:assert/strict";
import * as fc from "fast-check";
import { MINUTE, plus } from "@/kernel/time.ts";
import { startInstance } from "../support/instance.ts";

Deno.test("several counters are taken in order, and none after one that is full", async () => {
  await using app = await startInstance();
  const { counters } = app.system.runtime;
  const stored = async () =>
    Object.fromEntries(
      (await app.sql`select key, count from counters`).map(({ key, count }) => [key, count]),
    );
  const LIMITS = { a: 4, b: 2, c: 3 };
  const end = plus(app.clock(), MINUTE);

  await fc.assert(
    fc.asyncProperty(fc.array(fc.subarray(Object.keys(LIMITS), { minLength: 1 })), async (attempts) => {
      await app.sql`delete from counters`;
      const expected = {};
      for (const keys of attempts) {
        const passed = keys.every((key) =>
          expected[key] !== LIMITS[key] && (expected[key] = (expected[key] ?? 0) + 1)
        );
        const limits = Object.fromEntries(keys.map((key) => [key, LIMITS[key]]));
        assert.equal(await counters.takeEach(limits, end), passed ? null : end);
      }
      assert.deepEqual(await stored(), expected);
    }),
    { seed: 9, numRuns: 25 },
  );

  await app.sql`delete from counters`;
  const together = await Promise.all(Array.from({ length: 20 }, () => counters.takeEach(LIMITS, end)));
  assert.equal(together.filter((blocked) => !blocked).length, 2);
  assert.deepEqual(await stored(), { a: 4, b: 2, c: 2 });
});
