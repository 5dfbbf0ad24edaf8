import assert from "node:assert/strict";
import { holdsEmailAddress } from "@/subsystems/support/mod.ts";
import { codes } from "../support/client.ts";
import { startInstance } from "../support/instance.ts";

const ids = ({ cases }) => cases.map(({ id }) => id);

Deno.test("cases can be found, handed over and read in an account's history", async (test) => {
  await using app = await startInstance();
  const [rep1, rep2, supervisor, auditor] = await Promise.all(
    ["rep1", "rep2", "supervisor1", "auditor"].map((login) => app.signIn(login)),
  );
  const staffId = async (login) =>
    (await app.sql`select id from employees where email = ${`${login}@demo.example`}`)[0].id;
  const hand = async (by, id, login) =>
    by.request("PUT", `/api/v1/cases/${id}/assignee`, {
      assignee_id: await staffId(login),
      note: "Yours now",
    });
  const birch = await rep1.openCase("birch");
  const oak = await rep1.openCase("oak");
  const { id: blank } = await rep1.ok("POST", "/api/v1/cases", { ticket: "HD-100%" });
  const hazel = await rep2.openCase("hazel");
  await rep1.ok("POST", `/api/v1/cases/${oak}/closure`, { summary: "Explained the invoice" });

  await test.step("mine are the newest first, by status and in pages; the team's are for supervisors", async () => {
    assert.deepEqual(ids(await rep1.ok("GET", "/api/v1/cases")), [blank, oak, birch]);
    assert.deepEqual(ids(await rep1.ok("GET", "/api/v1/cases?status=open")), [blank, birch]);
    assert.deepEqual(ids(await rep1.ok("GET", "/api/v1/cases?status=closed")), [oak]);
    const { next } = await rep1.ok("GET", "/api/v1/cases?limit=2");
    assert.deepEqual(ids(await rep1.ok("GET", `/api/v1/cases?after=${next}`)), [birch]);
    assert.equal((await rep1.get("/api/v1/cases?whose=team")).status, 403);
    assert.deepEqual(ids(await supervisor.ok("GET", "/api/v1/cases?whose=team")), [hazel, blank, oak, birch]);
  });

  await test.step("a search matches the number, ticket, summary and account, and takes wildcards as text", async () => {
    const search = async (query) =>
      ids(await rep1.ok("GET", `/api/v1/cases?${new URLSearchParams({ query })}`));
    const { number } = await rep1.ok("GET", `/api/v1/cases/${birch}`);
    assert.deepEqual(await search(`#${number}`), [birch]);
    assert.deepEqual(await search("hd-100"), [blank]);
    assert.deepEqual(await search("00%"), [blank]);
    assert.deepEqual(await search("h%1"), []);
    assert.deepEqual(await search("INVOICE"), [oak]);
    assert.deepEqual(await search("muller"), [oak]);
    assert.deepEqual(await search("oak"), [oak]);
    assert.deepEqual(await search("hazel"), []);
  });

  await test.step("the assignee alone sets and clears the ticket", async () => {
    const set = (by, body) => by.request("PUT", `/api/v1/cases/${birch}/ticket`, body);
    await set(rep1, { ticket: " HD-7 " });
    assert.equal((await set(supervisor, { ticket: "HD-8" })).status, 403);
    assert.equal((await rep1.ok("GET", `/api/v1/cases/${birch}`)).ticket, "HD-7");
    await set(rep1, { ticket: null });
    assert.equal((await rep1.ok("GET", `/api/v1/cases/${birch}`)).ticket, null);
  });

  await test.step("a hidden account opens no case and has no history, exactly as a missing one", async () => {
    for (
      const ask of [
        (id) => rep1.post("/api/v1/cases", { account_id: id }),
        (id) => rep1.get(`/api/v1/accounts/${id}/cases`),
      ]
    ) {
      const [hidden, missing] = [await ask(await app.accountId("hazel")), await ask("acc_missing")];
      assert.deepEqual([hidden.status, hidden.text], [404, missing.text]);
    }
  });

  await test.step("an account's history gives summaries, and says who may open each case", async () => {
    const path = `/api/v1/accounts/${await app.accountId("oak")}/cases`;
    const seenBy = async (who) => (await who.ok("GET", path)).cases.map((one) => [one.summary, one.readable]);
    assert.deepEqual(await seenBy(auditor), [["Explained the invoice", false]]);
    assert.deepEqual(await seenBy(rep2), [["Explained the invoice", false]]);
    assert.deepEqual(await seenBy(supervisor), [["Explained the invoice", true]]);
  });

  await test.step("a case goes only to someone who could work it", async () => {
    const { staff } = await rep2.ok("GET", `/api/v1/cases/${hazel}/colleagues`);
    assert.deepEqual(staff.map(({ name }) => name), ["Supervisor 1", "Supervisor 2"]);
    assert.deepEqual(codes((await hand(supervisor, hazel, "rep1")).body), ["cannot_take_case"]);
    assert.deepEqual(codes((await hand(supervisor, hazel, "operator")).body), ["cannot_take_case"]);
    assert.deepEqual(codes((await hand(supervisor, hazel, "rep2")).body), ["already_assignee"]);
    assert.deepEqual(codes((await hand(supervisor, oak, "rep2")).body), ["case_closed"]);
    assert.deepEqual(codes((await hand(rep2, birch, "rep2")).body), ["not_assignee"]);
  });

  await test.step("its open changes go with it, and the note stays out of the events and the chain", async () => {
    const change = await rep1.prepare(birch, { feature: "analytics", days: 3 });
    assert.equal((await hand(rep1, birch, "rep2")).status, 204);
    assert.equal((await rep1.post(`/api/v1/changes/${change.id}/confirmation`)).status, 403);
    assert.equal((await rep2.confirm(change)).status, "applied");
    assert.match((await rep2.get(`/cases/${birch}`)).text, /Yours now/);
    const kept = await app
      .sql`select e::text from case_events e union all select r::text from audit_records r`;
    assert.doesNotMatch(JSON.stringify(kept), /Yours now|HD-7|invoice/);
  });

  await test.step("the desk refuses a form that it never drew, and one that is too large", async () => {
    const { id: change_id } = await rep2.prepare(hazel, { kind: "hold" });
    const post = async (fields) =>
      (await rep2.request("POST", `/cases/${birch}`, `${new URLSearchParams(fields)}`, {
        accept: "application/json",
      })).status;
    assert.equal(await post({ intent: "constructor" }), 404);
    assert.equal(await post({ intent: "again", change_id }), 404);
    assert.equal(await post({ intent: "grant", feature: "sso", days: "soon", reason: "Asked" }), 422);
    assert.equal(await post({ intent: "close", summary: "x".repeat(70_000) }), 413);
  });

  await test.step("a case whose account becomes hidden leaves its own assignee's list", async () => {
    await app.sql`update employees set level = 1 where id = ${await staffId("rep2")}`;
    assert.deepEqual(ids(await rep2.ok("GET", "/api/v1/cases")), [birch]);
    assert.equal((await rep2.get(`/cases/${hazel}`)).status, 404);
  });

  await app.assertChainVerifies();
});

Deno.test("an email address is found in a summary however it is written", () => {
  for (
    const text of [
      "ask a@b.example.",
      "<A.B+c@mail.b.example>",
      "a＠b.example",
      "a@\u200bb.example",
      "ü@münchen.de",
    ]
  ) {
    assert.ok(holdsEmailAddress(text), text);
  }
  for (const text of ["5 seats @ 2.50", "told @support about it", "see birch.example"]) {
    assert.ok(!holdsEmailAddress(text), text);
  }
});

Deno.test("the desk offers a release only on hold, and a grant or a hold only off it", async () => {
  await using app = await startInstance();
  const rep = await app.signIn("rep2");
  const offered = async (account) => {
    const { text } = await rep.get(`/cases/${await rep.openCase(account)}`);
    return ["grant", "hold", "hold_release"].filter((kind) => text.includes(`href="?form=${kind}#form"`));
  };
  assert.deepEqual(await offered("alder"), ["grant", "hold"]);
  assert.deepEqual(await offered("juniper"), ["hold_release"]);
});

Deno.test("a list says what a case's changes wait for, and the desk shows a lapse's time as a time", async () => {
  await using app = await startInstance();
  const rep = await app.signIn("rep1");
  const id = await rep.openCase("alder");
  const waiting = async () => (await rep.ok("GET", "/api/v1/cases")).cases[0].waiting;
  await rep.make(id, { feature: "sso", days: 1 });
  assert.equal(await waiting(), null);
  await rep.make(id, { feature: "analytics", days: 30 });
  assert.equal(await waiting(), "awaiting_approval");
  assert.match((await rep.get("/cases")).text, /Waiting for approval/);
  await rep.prepare(id, { feature: "seats", quota: 1, days: 2 });
  assert.equal(await waiting(), "awaiting_confirmation");
  await rep.ok("POST", `/api/v1/cases/${id}/closure`, { summary: "Done" });
  assert.equal(await waiting(), null);

  assert.match((await rep.get(`/cases/${await rep.openCase("larch")}`)).text, /and ended on <time /);
});
