import assert from "node:assert/strict";
import { sweep } from "@/app/sweep.ts";
import { HOUR } from "@/kernel/time.ts";
import { startInstance } from "../support/instance.ts";
import { hoursAgo, provision, startAnHour } from "./fixtures.ts";

Deno.test("a tenant's page takes the sweep's figures only while no point has come and no hour has passed", async () => {
  await using app = await startInstance();
  startAnHour(app);
  const operator = await app.signIn("operator");
  const hazel = await provision(app, "hazel");
  const report = (hours, value) =>
    hazel.push([
      {
        metric: "emails_by_bucket",
        dimension: "fyi",
        mailbox_id: hazel.mailboxes[0],
        period: hoursAgo(app, hours),
        value,
      },
    ]);
  const shown = async () => /Of (\d+) emails/.exec((await operator.get(`/tenants/${hazel.id}`)).text)[1];
  const sweepAndMark = async () => {
    await sweep(app.system);
    await app
      .sql`update tenant_figures set figures = figures || '{"volume": 999}' where tenant_id = ${hazel.id}`;
  };

  await report(1, 30);
  assert.equal(await shown(), "30");
  await sweepAndMark();
  assert.equal(await shown(), "999");
  await report(24, 12);
  assert.equal(await shown(), "42");
  await sweepAndMark();
  app.clock.advance(HOUR);
  assert.equal(await shown(), "30");
});
