import assert from "node:assert/strict";
import { serverTest } from "../support/database.ts";
import { startInstance } from "../support/instance.ts";
import { PASSWORD } from "../support/client.ts";
import { accept, cliJson, holder, isSignedIn, signIn } from "./support.ts";

const NEW_PASSWORD = "a password that was just chosen";

serverTest("sign-ins that race on two instances", async (t) => {
  await using app = await startInstance();
  await using other = await startInstance({ beside: app });
  const onBoth = (times, send) =>
    Promise.all(Array.from({ length: times }, (_, n) => send(n % 2 ? other : app)));
  const statuses = (answers) => answers.map(({ status }) => status).sort();

  await t.step("guesses stop at ten, alike for a known, an unknown and a suspended email", async () => {
    await app.cli("staff", "suspend", "rep2@demo.example");
    const tried = [["auditor", "a wrong guess"], ["nobody", "a wrong guess"], ["rep2", PASSWORD]];
    for (const [login, password] of tried) {
      const answers = await onBoth(14, (one) => signIn(one, `${login}@demo.example`, password));
      assert.deepEqual(statuses(answers), [...Array(10).fill(401), ...Array(4).fill(429)], login);
    }
  });

  await t.step("an invitation gives one session", async () => {
    const { token } = await cliJson(
      app,
      "staff",
      "invite",
      "new@x.example",
      "--name",
      "New",
      "--role",
      "auditor",
    );
    const answers = await onBoth(6, (one) => accept(one, token));
    assert.equal(statuses(answers).filter((status) => status === 204).length, 1);
  });

  await t.step("no sign-in with the old password outlives its change", async () => {
    const rep = await app.signIn("rep1");
    const [changed, raced] = await Promise.all([
      rep.request("PUT", "/api/v1/profile/password", { current_password: PASSWORD, password: NEW_PASSWORD }),
      onBoth(6, (one) => signIn(one, "rep1@demo.example")),
    ]);
    assert.ok(await isSignedIn(holder(app, changed)));
    for (const answer of raced) assert.ok(answer.status !== 204 || !await isSignedIn(holder(app, answer)));
  });
});
