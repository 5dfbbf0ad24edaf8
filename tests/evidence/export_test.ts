import assert from "node:assert/strict";
import { evidence } from "@/app/areas/evidence.ts";
import { openSystem } from "@/app/open_system.ts";
import { readSettings } from "@/app/settings.ts";
import { serverTest } from "../support/database.ts";
import { environment, SECRET, startInstance } from "../support/instance.ts";
import { hashAfter, verifyAsOutsider } from "./outside_verifier.ts";
import { cliJson, commandLine, makeRecords, offline, scratch } from "./steps.ts";

Deno.test("an export verifies with the public key alone", async (t) => {
  await using app = await startInstance();
  using folder = scratch();
  const rep = await app.signIn("rep1");
  await rep.make(await rep.openCase("alder"), { feature: "sso", days: 30 });
  await makeRecords(app, 10);
  const early = await cliJson(app, "audit", "checkpoint");
  // More than a batch, with a checkpoint in each.
  const entry = (await app.sql`select * from audit_records where sequence = 5`)[0];
  const { sequence: _, hash: _hash, mac: _mac, key_id: _key, ...filler } = entry;
  await app.system.runtime.transaction((db) =>
    app.system.runtime.recorder.append(db, Array(1500).fill(filler))
  );
  const { code, out: text } = await app.cli("audit", "export");
  const served = await app.anonymous.ok("GET", "/.well-known/jwks.json");
  const keys = folder.write("keys.json", JSON.stringify(served));
  const [header, ...lines] = text.trimEnd().split("\n");
  const total = JSON.parse(lines.at(-2)).sequence;
  const verify = (content: string, ...more) =>
    cliJson(offline, "audit", "verify", folder.write("audit.jsonl", content), "--keys", keys, ...more);

  await t.step("whole, by the product and by the document", async () => {
    assert.equal(code, 0);
    assert.deepEqual(Object.keys(served.keys[0]).sort(), ["alg", "crv", "kid", "kty", "use", "x"]);
    const { exit, verified, checkpoint } = await verify(text, "--checkpoint", early.token);
    assert.deepEqual([exit, verified, checkpoint.sequence], [0, total, total]);
    assert.equal(await verifyAsOutsider(text, served, [early.token]), total);
    assert.equal((await verify(`\uFEFF${text.replaceAll("\n", "\r\n")}\r\n`)).exit, 0);
    const [{ action }] = await app.sql`select action from audit_records where sequence = ${total + 1}`;
    assert.equal(action, "audit.export");
  });

  await t.step("it shows progress", async () => {
    assert.match((await app.cli("audit", "verify", "--progress")).err, /Verified \d+ of 1,5\d\d records/);
  });

  const rehashed = (from: number) => {
    let { hash } = JSON.parse(records(lines)[from - 2]);
    return lines.map((line) => {
      const { hash: old, ...record } = JSON.parse(line);
      if (!old || record.sequence < from) return line;
      hash = hashAfter(hash, { ...record, actor: "emp_other" });
      return JSON.stringify({ ...record, actor: "emp_other", hash });
    });
  };
  const records = (all) => all.filter((line) => !line.startsWith('{"checkpoint"'));
  const unsigned = JSON.stringify({ format: "countersign-audit/1", checkpoint: null });
  const tamperings = [
    ["edited", 5, [header, ...lines.with(4, lines[4].replace('"allow"', '"deny"'))]],
    ["removed", 5, [header, ...lines.toSpliced(4, 1)]],
    ["inserted", 5, [header, ...lines.toSpliced(4, 0, lines[1])]],
    ["inserted", 5, [header, ...lines.toSpliced(4, 0, lines[4].replace('"allow"', '"deny"'))]],
    ["reordered", 5, [header, ...lines.with(4, lines[8]).with(8, lines[4])]],
    ["cut_off", total, [header, ...lines.slice(0, -2)]],
    ["cut_off", early.sequence + 1, [header, ...lines.slice(0, early.sequence + 1)]],
    ["cut_off", 1, [unsigned]],
    ["rewritten", early.sequence + 1, [header, ...rehashed(100)]],
    ["unsigned", 1, [unsigned, ...records(rehashed(5))]],
    ["unreadable", 5, [header, ...lines.with(4, lines[4].replace("{", '{"note":"added",'))]],
    ["unreadable", 5, [header, ...lines.with(4, lines[4].replace("{", '{"actor":"emp_other",'))]],
    ["unreadable", 5, [header, ...lines.with(4, lines[4].replace("{", '{"__proto__":"added",'))]],
    ["unreadable", 5, [header, ...lines.with(4, lines[4].slice(0, 50))]],
    ["edited", 5, [
      header,
      ...lines.with(4, lines[4].replace('"attributes":{', '"attributes":{"\\ud800":1e999,')),
    ]],
  ];
  for (const [kind, sequence, content] of tamperings) {
    await t.step(`${kind} at ${sequence}`, async () => {
      const { exit, fault } = await verify(content.join("\n"));
      assert.deepEqual([exit, fault?.kind, fault?.sequence], [1, kind, sequence]);
      await assert.rejects(verifyAsOutsider(content.join("\n"), served));
    });
  }

  await t.step("an older export passes as itself, and fails against a later checkpoint", async () => {
    const first = JSON.stringify({ format: "countersign-audit/1", checkpoint: early.token });
    const older = [first, ...lines.slice(0, early.sequence)].join("\n");
    assert.equal((await verify(older)).exit, 0);
    assert.equal((await verify(older, "--checkpoint", JSON.parse(header).checkpoint)).fault.kind, "cut_off");
  });

  await t.step("what cannot be used is an error", async () => {
    assert.equal((await verify("")).code, "not_an_export");
    assert.equal((await verify(lines.join("\n"))).code, "not_an_export");
    assert.equal((await verify(text, "--checkpoint", `${early.token}A`)).code, "checkpoint_invalid");
    assert.equal((await verify(text, "--checkpoint", keys)).code, "checkpoint_invalid");
    const file = folder.write("audit.jsonl", text);
    assert.match((await offline.cli("audit", "verify", file, "--keys", file)).err, /JSON Web Key Set/);
    assert.match((await offline.cli("audit", "verify", file)).err, /--keys/);
    assert.match((await offline.cli("audit", "verify", `${file}.no`, "--keys", keys)).err, /Cannot read/);
  });

  await t.step("an idle sweep signs nothing", async () => {
    await app.sweep();
    const count = async () => (await app.sql`select from audit_checkpoints`).length;
    const before = await count();
    assert.equal(await evidence.stages[0].run(app.system), 0);
    assert.equal(await count(), before);
  });
});

serverTest("the chain verifies across a rotation of the key", async () => {
  await using app = await startInstance();
  using folder = scratch();
  const NEW = "another secret for tests that is long enough";
  const under = (secrets: string) => ({
    async cli(...argv: string[]) {
      const settings = readSettings(environment(app.place, { COUNTERSIGN_SECRET: secrets }));
      const system = await openSystem(settings, { writeLog() {} });
      return commandLine(() => Promise.resolve(system)).cli(...argv).finally(() => system.close());
    },
  });
  const [both, onlyNew] = [under(`${NEW},${SECRET}`), under(NEW)];
  await makeRecords(app, 5);
  const old = await cliJson(app, "audit", "checkpoint");
  const oldExport = folder.write("old.jsonl", (await app.cli("audit", "export")).out);

  assert.equal((await cliJson(both, "audit", "verify", "--checkpoint", old.token)).exit, 0);
  assert.equal((await cliJson(onlyNew, "audit", "verify")).fault.kind, "unsigned");
  assert.notEqual((await cliJson(both, "audit", "checkpoint")).key_id, old.key_id);
  assert.equal((await cliJson(onlyNew, "audit", "verify")).exit, 0);
  assert.match((await onlyNew.cli("doctor")).out, /ok +secret/);
  assert.equal(
    (await cliJson(onlyNew, "audit", "verify", "--checkpoint", old.token)).code,
    "checkpoint_key_unknown",
  );

  const text = (await onlyNew.cli("audit", "export")).out;
  const [newKeys, allKeys] = [
    (await onlyNew.cli("audit", "keys")).out,
    (await both.cli("audit", "keys")).out,
  ];
  const verify = (file, keys) =>
    cliJson(offline, "audit", "verify", file, "--keys", folder.write("keys", keys));
  assert.equal((await verify(folder.write("new.jsonl", text), newKeys)).exit, 0);
  assert.ok(await verifyAsOutsider(text, JSON.parse(allKeys), [old.token]) > old.sequence);
  assert.equal((await verify(oldExport, allKeys)).exit, 0);
  assert.equal((await verify(oldExport, newKeys)).fault.kind, "unsigned");
});
