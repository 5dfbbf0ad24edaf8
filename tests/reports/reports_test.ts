import { parse } from "csv-parse/sync";
import assert from "node:assert/strict";
import { HOUR, MINUTE, plus } from "@/kernel/time.ts";
import { team } from "../changes/steps.ts";
import { assertAccessible, browserTest } from "../support/browser.ts";
import { startInstance } from "../support/instance.ts";
import { signedInPage } from "../support/pages.ts";

const PATHS = ["/reports", "/reports/ending", "/reports/approvals", "/reports/unapproved"];
const FORMULA = '=SUM(A1) "now", <b>please</b>';

async function work(app) {
  const { make, approve, supervisor } = await team(app);
  const { effect } = await make("alder", { feature: "sso", days: 7, reason: FORMULA });
  await make("alder", { kind: "grant_extension", grant_id: effect.grant_id, days: 2 });
  await make("birch-labs", { kind: "plan_change", plan: "pro", source: "trial", days: 5 });
  await make("hazel", { kind: "courtesy_term", days: 3, reason: "Secret" });
  await make("oak", { feature: "sso", days: 120 });
  const [long, hold] = [
    await make("oak", { feature: "analytics", days: 20 }),
    await make("hazel", { kind: "hold" }),
  ];
  app.clock.advance(10 * MINUTE);
  await supervisor.decide(hold, "deny", "No");
  app.clock.advance(HOUR);
  await approve(long);
  const operator = await app.signIn("operator");
  const { secret } = await operator.ok("POST", "/api/v1/keys", {
    name: "Setup",
    scopes: ["tenants.provision"],
  });
  for (const external_id of ["oak", "hazel"]) {
    await app.bearer(secret).ok("POST", "/api/v1/tenants", { external_id });
  }
  await operator.post("/api/v1/tenants", { external_id: "nobody" });
  return { supervisor, operator };
}

Deno.test("reports", async (test) => {
  await using app = await startInstance();
  const { supervisor, operator } = await work(app);
  const table = async (path, ...columns) => {
    const { status, text } = await supervisor.get(`${path}?format=csv`);
    assert.equal(status, 200, text);
    return parse(text, { bom: true, columns: true }).map((row) => columns.map((name) => row[name]).join("|"));
  };

  await test.step("count what was given, once each, and nothing that was refused", async () => {
    assert.deepEqual(await table("/reports", "external_id", "kind", "what", "days"), [
      "oak|grant|Analytics|20",
      "hazel|courtesy|Enterprise plan|3",
      "birch-labs|trial|Pro plan|5",
      "alder|extension|Single sign-on|2",
      "alder|grant|Single sign-on|7",
      "birch|grant|Seats|10",
    ]);
    assert.ok((await table("/reports", "reason")).includes(`'${FORMULA}`));
    const { text } = await supervisor.get("/reports");
    assert.match(text, /Days given<\/dt><dd><span>47</);
    assert.ok(!text.includes("<b>"));
  });

  await test.step("list the grants that will end, soonest first", async () => {
    assert.deepEqual(await table("/reports/ending", "external_id", "quota"), ["birch|10", "alder|", "oak|"]);
  });

  await test.step("list a grant on the day that a cancellation will cut it short", async () => {
    const cancel = (end) =>
      app.sql`
        update subscriptions set ends_at = ${end}
        where account_id = (select id from accounts where external_id = 'oak')`;
    const end = plus(app.clock(), HOUR);
    await cancel(end);
    assert.deepEqual((await table("/reports/ending", "external_id", "ends_at"))[0], `oak|${end}`);
    const soon = await supervisor.get(`/reports/ending?to=${end.slice(0, 10)}&format=csv`);
    assert.match(soon.text, /,oak,Analytics,/);
    await cancel(null);
  });

  await test.step("time the approvals", async () => {
    const waits = await table("/reports/approvals", "external_id", "outcome", "minutes");
    assert.deepEqual(waits, ["hazel|denied|10", "oak|approved|70"]);
  });

  await test.step("name what operators and keys did alone, and no change that had a case or an approval", async () => {
    const tenant = await operator.ok("POST", "/api/v1/tenants", { external_id: "birch" });
    const [{ id: mailbox_id }] = await app.sql`select id from mailboxes where tenant_id = ${tenant.id}`;
    const prepare = (dry_run) =>
      operator.ok("POST", `/api/v1/tenants/${tenant.id}/changes`, {
        kind: "tenant_job",
        job: "reset_learning",
        mailbox_id,
        dry_run,
        reason: "To see",
      });
    await operator.confirm(await prepare(true));
    await (await team(app)).approve(await operator.confirm(await prepare(false)));
    const direct = await table("/reports/unapproved", "what", "external_id");
    assert.deepEqual(direct.slice(0, 4), [
      "Changed a tenant from the Console|birch",
      "Created a tenant|hazel",
      "Created a tenant|oak",
      "Created an API key|",
    ]);
    assert.ok((await table("/reports/unapproved", "actor")).includes("Setup (API key)"));
    const { text } = await supervisor.get("/reports/unapproved");
    assert.match(
      text,
      /Changes by who made them[^]*Setup \(API key\)[^]*Changes by kind[^]*Created a tenant[^]*Latest first/,
    );
  });

  await test.step("count a hidden account nowhere", async () => {
    await app.sql`update employees set level = 1 where email = 'supervisor1@demo.example'`;
    for (const path of [...PATHS, "/approvals/history", "/accounts"]) {
      for (const format of ["page", "csv"]) {
        const { status, text } = await supervisor.get(`${path}?format=${format}`);
        assert.equal(status, 200);
        assert.doesNotMatch(text, /hazel|Enterprise|Secret/i);
        assert.doesNotMatch(text, new RegExp(await app.accountId("hazel")));
      }
    }
    assert.match((await supervisor.get("/reports")).text, /Days given<\/dt><dd><span>44</);
  });

  await test.step("refuse days that make no range, and those without the permission", async () => {
    for (
      const query of [
        "from=2027-02-30",
        "from=2020-01-02&to=2020-01-01",
        "from=2020-01-01&to=2022-01-01",
        "to=0000-01-01",
      ]
    ) {
      assert.equal((await supervisor.get(`/reports?${query}`)).status, 422, query);
    }
    for (const path of PATHS) assert.equal((await operator.get(`${path}?format=csv`)).status, 403);
  });

  await test.step("total any number of rows, and refuse a file that would be short", async () => {
    await app.sql`
      insert into grants (id, account_id, subscription_id, feature, reason, granted_by, starts_at, ends_at)
      select 'grant_' || n, account_id, id, 'sso', 'Many', 'sys_cli', '2020-01-01Z', '2020-01-02Z'
      from subscriptions, generate_series(0, 20000) n where account_id = ${await app.accountId("larch")}`;
    const path = "/reports?from=2020-01-01&to=2020-01-01";
    const { text } = await supervisor.get(path);
    assert.match(text, /The first 50 of 20,001/);
    assert.doesNotMatch(text, /Download CSV/);
    assert.equal((await supervisor.get(`${path}&format=csv`)).status, 409);
  });
});

browserTest("the report and account pages are accessible", async (browser) => {
  await using app = await startInstance();
  await work(app);
  const page = await signedInPage(browser, app, "supervisor1");
  for (const path of [...PATHS, "/accounts"]) {
    await page.goto(path);
    await page.locator("tbody tr:visible, main li").first().waitFor();
    await assertAccessible(page);
  }
  await page.getByRole("searchbox").fill("müller");
  await page.keyboard.press("Enter");
  await page.waitForURL(/query=/);
  await page.getByRole("link", { name: "<b>SYSTEM" }).click();
  await page.getByRole("img", { name: "Timeline" }).getByText("Analytics · grant").waitFor();
  await page.getByText("owner@oak.example").last().waitFor();
  await assertAccessible(page);
});
