import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { startInstance } from "../support/instance.ts";

Deno.test("a body that comes late is acted on only if its credential still stands", async (t) => {
  await using app = await startInstance();
  const operator = await app.signIn("operator");

  /** Sends the headers, lets `meanwhile` run once they have been admitted, and then sends the body. */
  async function late(client, method, path, body, meanwhile) {
    const { readable, writable } = new TextEncoderStream();
    const writer = writable.getWriter();
    const answer = fetch(app.url + path, { method, headers: client.headers, body: readable });
    await writer.write(" ");
    await sleep(700);
    await meanwhile();
    await writer.write(JSON.stringify(body));
    await writer.close();
    const response = await answer;
    await response.text();
    return response.status;
  }

  await t.step("a session", async () => {
    const rep = await app.signIn("rep1");
    const open = (meanwhile) => late(rep, "POST", "/api/v1/cases", {}, meanwhile);
    assert.equal(await open(() => {}), 201);
    assert.equal(await open(() => rep.ok("DELETE", "/api/v1/session")), 401);
  });

  await t.step("an API key", async () => {
    const { id, secret } = await operator.ok("POST", "/api/v1/keys", {
      name: "Sync",
      scopes: ["accounts.write"],
    });
    const revoke = () => operator.ok("DELETE", `/api/v1/keys/${id}`);
    assert.equal(
      await late(app.bearer(secret), "PUT", "/api/v1/provider/accounts/late", { name: "Late" }, revoke),
      401,
    );
    assert.equal((await app.sql`select from accounts where external_id = 'late'`).length, 0);
  });
});
