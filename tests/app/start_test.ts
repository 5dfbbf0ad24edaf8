import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { lockSchema } from "@/adapters/database/migrate.ts";
import { prepareToServe } from "@/app/prepare_to_serve.ts";
import { freePort } from "@/bench/process.ts";
import { PASSWORD, Staff } from "../support/client.ts";
import { freshDatabase, serverTest } from "../support/database.ts";
import { DEMO, environment, eventually, startInstance } from "../support/instance.ts";
import { ROOT } from "../support/script.ts";

const NOTHING = { name: "nothing", build: () => Promise.resolve() };

function deno(args, env) {
  const defined = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, value ?? ""]));
  return new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", ...args],
    cwd: ROOT,
    env: defined,
    stdout: "piped",
    stderr: "piped",
  }).spawn();
}

async function finished(child) {
  const { code, stdout, stderr } = await child.output();
  return { code, text: new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr) };
}

Deno.test("the demo serves, takes commands while it runs, stops cleanly and keeps its data", async () => {
  const place = await freshDatabase(NOTHING);
  const url = `http://127.0.0.1:${freePort()}`;
  const env = environment(place, { PORT: new URL(url).port, COUNTERSIGN_ORIGIN: url });
  const cli = (...argv) => finished(deno(["cli.ts", ...argv], env));
  async function whileServing(work) {
    const server = deno(["main.ts", "--demo"], env);
    const ended = finished(server);
    try {
      await eventually(
        async () => assert.match(await (await fetch(`${url}/readyz`)).text(), /ready/),
        180_000,
      );
      await work(await Staff.signIn(url, url, "rep1"));
    } finally {
      server.kill("SIGINT");
    }
    const { code, text } = await ended;
    assert.equal(code, 0, text);
    assert.ok(text.includes(url) && text.includes("rep1@demo.example") && text.includes(PASSWORD), text);
  }

  await whileServing(async (rep) => {
    await rep.make(await rep.openCase("alder"), { feature: "sso", days: 7 });
    assert.match((await cli("audit", "verify")).text, /whole/);
  });
  await whileServing(async (rep) => {
    assert.ok((await rep.entitlements("alder")).sso);
    assert.equal((await cli("reset")).code, 1);
    assert.equal((await cli("reset", "--yes")).code, 0);
    assert.equal((await (await Staff.signIn(url, url, "rep1")).entitlements("alder")).sso, undefined);
    assert.equal((await cli("audit", "verify")).code, 0);
  });
  await place.drop();
});

Deno.test("a bad setting stops the start with one message that names it", async () => {
  const bad = [
    [{ PORT: "eighty" }, /^PORT: expected a whole number/],
    [{ COUNTERSIGN_ORIGIN: "http://desk.example" }, /^COUNTERSIGN_ORIGIN: /],
    [
      { DATABASE_URL: "postgres://127.0.0.1:1/none", COUNTERSIGN_SECRET: "" },
      /^COUNTERSIGN_SECRET: it is required/,
    ],
    [{ DENO_DEPLOY: "true", DATABASE_URL: "" }, /^DATABASE_URL: it is required on Deno Deploy/],
  ];
  for (const [env, message] of bad) {
    const { code, text } = await finished(deno(["main.ts"], env));
    assert.equal(code, 1);
    assert.match(text, message);
    assert.equal(text.trim().split("\n").length, 1);
  }
});

Deno.test("a real instance does not serve the demo's data", async () => {
  const place = await freshDatabase(DEMO);
  const { code, text } = await finished(deno(["main.ts"], environment(place, { PORT: String(freePort()) })));
  assert.deepEqual([code, /holds the demo/.test(text)], [1, true]);
  await place.drop();
});

Deno.test("reset refuses a database that is neither empty nor a demo", async () => {
  await using unmarked = await startInstance();
  await unmarked.sql`delete from demo_mark`;
  assert.match((await unmarked.cli("reset", "--yes")).err, /neither empty nor marked/);
  assert.equal((await unmarked.sql`select from accounts`).length, 10);

  await using foreign = await startInstance({ template: NOTHING });
  await foreign.sql`create table invoices (id integer)`;
  assert.equal((await foreign.cli("reset", "--yes")).code, 1);
  assert.equal((await foreign.cli("migrate")).code, 0);
  await foreign.sql`create table later_invoices (id integer)`;
  assert.equal((await foreign.cli("reset", "--yes")).code, 1);
  assert.equal((await foreign.sql`select from invoices`).length, 0);
});

Deno.test("migrate gives a mistake's file, line and cause, and leaves the active configuration alone", async () => {
  const folder = await Deno.makeTempDir();
  await using app = await startInstance({ env: { COUNTERSIGN_CONFIG_DIR: folder } });
  const active = () => app.sql`select * from active_config`.then(([row]) => row);
  const before = await active();
  const mistakes = [
    ["catalogue.yaml", "seats: 25,", "seats: many,", /true, a whole number or unlimited/],
    ["catalogue.yaml", "plans: [pro, business]", "plans: [pro, gold]", /no plan gold/],
    ["catalogue.yaml", "metered: true", "meterd: true", /meterd/],
    ["roles.yaml", "- cases.work", "- cases.wrok", /no such permission/],
    ["roles.yaml", "[view-analytics]", "[view-reports]", /no such operation/],
    ["policies.yaml", "principal.level >= 2", "principal.rank >= 2", /rank/],
    ["policies.yaml", "principal.level >= 2", "contact.present", /contact/],
    ["policies.yaml", "change.total_days <= 90", "change.total_days + 90", /not true or false/],
    ["policies.yaml", "require: contact.present", "require: ! contact.present", /in quotes/],
    ["policies.yaml", "    unmet: deny", "\tunmet: deny", /[Tt]ab/],
  ];
  for (const [file, right, wrong, cause] of mistakes) {
    cpSync(join(ROOT, "config"), folder, { recursive: true });
    const text = readFileSync(join(folder, file), "utf8");
    writeFileSync(join(folder, file), text.replace(right, wrong));
    const line = text.slice(0, text.indexOf(right)).split("\n").length;
    const { code, err } = await app.cli("migrate");
    assert.equal(code, 1);
    assert.ok(err.startsWith(`${join(folder, file)}:${line}: `), `${wrong}: ${err}`);
    assert.match(err, cause);
  }
  assert.deepEqual(await active(), before);

  cpSync(join(ROOT, "config"), folder, { recursive: true });
  await app.sql`insert into schema_migrations (name) values ('999_from_the_future.sql')`;
  assert.match((await app.cli("migrate")).err, /newer Countersign/);
  await Deno.remove(folder, { recursive: true });
});

serverTest(
  "a start with nothing to do waits for no lock, and one with a changed folder validates it",
  async () => {
    const folder = await Deno.makeTempDir();
    cpSync(join(ROOT, "config"), folder, { recursive: true });
    await using app = await startInstance({ env: { COUNTERSIGN_CONFIG_DIR: folder } });
    await app.sql`delete from demo_mark`;
    const [held, started] = [Promise.withResolvers(), Promise.withResolvers()];
    const holder = app.system.runtime.transaction(async (transaction) => {
      held.resolve(await lockSchema(transaction));
      await started.promise;
    });
    await held.promise;
    started.resolve(await prepareToServe(app.system, "real"));
    await holder;

    writeFileSync(join(folder, "roles.yaml"), "staff: 7");
    await assert.rejects(prepareToServe(app.system, "real"), /roles\.yaml:1/);
    await Deno.remove(folder, { recursive: true });
  },
);

Deno.test("an instance is not ready while it cannot read a file of the active configuration", async () => {
  await using app = await startInstance();
  await app.sql`
    insert into config_versions select 'from another version', files || '{"billing.yaml": "surprise: 1"}', now()
    from config_versions`;
  await app.sql`update active_config set version = 'from another version'`;
  assert.equal((await app.anonymous.get("/readyz")).status, 503);
});
