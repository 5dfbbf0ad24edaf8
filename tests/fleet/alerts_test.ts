import assert from "node:assert/strict";
import { HOUR, MINUTE } from "@/kernel/time.ts";
import { startInstance } from "../support/instance.ts";
import { demoLink, hoursAgo, provision, startAnHour } from "./fixtures.ts";

Deno.test("the sweep raises and clears alerts", async (test) => {
  await using app = await startInstance();
  startAnHour(app);
  const published = [];
  const { outbox } = app.system.runtime;
  const store = outbox.store;
  outbox.store = (transaction, messages) => {
    published.push(...messages.filter(({ topic }) => topic === "tenant.alert").map(({ payload }) => payload));
    return store(transaction, messages);
  };
  const links = {
    birch: await demoLink(app, "birch"),
    cypress: await demoLink(app, "cypress"),
    fir: await demoLink(app, "fir"),
    oak: await provision(app, "oak"),
    hazel: await provision(app, "hazel"),
  };
  const { birch, cypress, fir, oak } = links;
  const pull = (...some) => Promise.all(some.map((link) => link.pull()));

  /** Sweeps twice at once, and gives what was announced. */
  async function sweep() {
    const reports = await Promise.all([app.sweep(), app.sweep()]);
    assert.deepEqual(reports.flat().filter(({ failed }) => failed), []);
    return published.splice(0).map(({ tenant_id, kind, state }) =>
      `${Object.keys(links).find((name) => links[name].id === tenant_id) ?? "fleet"} ${kind} ${state}`
    ).sort();
  }

  await test.step("each once, and none for a tenant that never connected", async () => {
    await pull(birch, fir);
    assert.deepEqual(await sweep(), [
      "cypress quiet_link raised",
      "fir failed_version raised",
      "fir rising_corrections raised",
    ]);
    assert.deepEqual(await sweep(), []);
  });

  await test.step("figures are made again only for a tenant that has sent a point, however old", async () => {
    const made = async () =>
      Object.fromEntries(await app.sql`select tenant_id, checked_at from tenant_figures`.values());
    const before = await made();
    const [mailbox_id] = links.hazel.mailboxes;
    await links.hazel.push([{ metric: "correction_rate", mailbox_id, period: hoursAgo(app, 190), value: 0 }]);
    app.clock.advance(1);
    assert.deepEqual(await sweep(), []);
    const after = await made();
    assert.deepEqual(Object.keys(after).filter((id) => after[id] !== before[id]), [links.hazel.id]);
  });

  await test.step("a pull ends the quiet, and an applied version the failure", async () => {
    await pull(cypress, oak);
    await fir.report("applied", 6);
    assert.deepEqual(await sweep(), ["cypress quiet_link cleared", "fir failed_version cleared"]);
  });

  await test.step("a version that the tenant never had is no report", async () => {
    assert.equal((await oak.report("failed", 2 ** 40)).stored, 1);
    assert.deepEqual(await sweep(), []);
  });

  const hourly = (metric, hours, value, more = {}) => ({
    metric,
    mailbox_id: oak.mailboxes[0],
    period: hoursAgo(app, hours),
    value,
    ...more,
  });
  const sorted = (hours, emails, rate) => [
    hourly("emails_by_bucket", hours, emails, { dimension: "noise" }),
    hourly("correction_rate", hours, rate),
  ];

  await test.step("a rise counts only once enough mail stands behind it", async () => {
    await oak.push([...sorted(50, 100, 0.02), ...sorted(2, 2, 1)]);
    assert.deepEqual(await sweep(), []);
    await oak.push(sorted(3, 48, 0.125));
    assert.deepEqual(await sweep(), ["fleet rising_corrections raised", "oak rising_corrections raised"]);
    const { text } = await (await app.signIn("operator")).get("/tenants");
    assert.match(text, /Corrections are rising across the fleet/);
    assert.doesNotMatch((await (await app.signIn("rep1")).get("/tenants")).text, /across the fleet/);
    await oak.push(sorted(4, 950, 0));
    assert.deepEqual(await sweep(), ["fleet rising_corrections cleared", "oak rising_corrections cleared"]);
  });

  await test.step("a poll gap stays current for three hours", async () => {
    await oak.push([hourly("poll_gaps", 4, 1)]);
    assert.deepEqual(await sweep(), []);
    await oak.push([hourly("poll_gaps", 3, 2)]);
    assert.deepEqual(await sweep(), ["oak poll_gaps raised"]);
    app.clock.advance(HOUR);
    await pull(birch, cypress, fir, oak);
    assert.deepEqual(await sweep(), ["oak poll_gaps cleared"]);
  });

  await test.step("quiet links are the fleet's trouble when many share them", async () => {
    app.clock.advance(21 * MINUTE);
    await pull(birch, cypress);
    assert.deepEqual(await sweep(), [
      "fir quiet_link raised",
      "fleet quiet_link raised",
      "oak quiet_link raised",
    ]);
    await pull(fir);
    assert.deepEqual(await sweep(), ["fir quiet_link cleared", "fleet quiet_link cleared"]);
  });

  await test.step("decommissioning clears a tenant's alerts", async () => {
    const operator = await app.signIn("operator");
    const proposal = { kind: "tenant_decommission", reason: "They left" };
    const change = await operator.confirm(
      await operator.ok("POST", `/api/v1/tenants/${oak.id}/changes`, proposal),
    );
    await (await app.signIn("supervisor1")).decide(change);
    assert.deepEqual(await sweep(), ["oak quiet_link cleared"]);
    await app.assertChainVerifies();
  });
});
