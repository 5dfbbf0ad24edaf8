import assert from "node:assert/strict";
import * as fc from "fast-check";
import { DAY, plus } from "@/kernel/time.ts";
import { recordQueries } from "@/subsystems/attribution/mod.ts";
import { customerStore } from "@/subsystems/billing/infra/customer_store.ts";
import { startInstance } from "../support/instance.ts";

Deno.test("totals that triggers keep are those of the rows", async (test) => {
  await using app = await startInstance();
  const { db, recorder } = app.system.runtime;

  await test.step("stops, by reason and day", async () => {
    const [{ sequence: _, hash: _hash, mac: _mac, key_id: _key, ...model }] = await app.sql`
      select * from audit_records limit 1`;
    const start = "2200-01-01T00:00:00.000Z";
    const record = fc.record({
      at: fc.constantFrom(-1, 0, DAY - 1, DAY).map((offset) => plus(start, offset)),
      outcome: fc.constantFrom("allow", "deny", "needs_approval"),
      reasons: fc.array(fc.constantFrom("one", "two", "three"), { maxLength: 3 }),
    });
    const records = await fc.sample(record, { seed: 80, numRuns: 80 });
    await Promise.all(records.map((one) => recorder.appendShared({ ...model, ...one })));
    for (const from of [start, plus(start, DAY)]) {
      const stops = records.filter(({ at, outcome }) => at >= from && outcome !== "allow");
      const totals = await recordQueries.stopsByReason(db, from);
      assert.equal(totals.length, 3);
      for (const { reasons: [reason], count } of totals) {
        assert.equal(count, stops.filter(({ reasons }) => reasons.includes(reason)).length);
      }
    }
  });

  await test.step("the accounts that Stripe manages", async () => {
    const accounts = await app.sql`select id from accounts order by id limit 4`;
    const step = fc.tuple(fc.nat(3), fc.constantFrom("link", "link", "unlink", "delete"));
    for (const [n, what] of await fc.sample(step, { seed: 53, numRuns: 60 })) {
      const [id, account] = [`cus_${n}`, what === "link" ? accounts[n].id : null];
      await (what === "delete" ? app.sql`delete from stripe_customers where id = ${id}` : app.sql`
        insert into stripe_customers (id, account_id) values (${id}, ${account})
        on conflict (id) do update set account_id = excluded.account_id`);
      const [{ count }] = await app.sql`select count(account_id) from stripe_customers`;
      assert.equal((await customerStore.totals(db, app.clock())).accounts, count);
    }
  });
});
