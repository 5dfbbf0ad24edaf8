import assert from "node:assert/strict";
import { benchDatabase, seedAccounts } from "../database.ts";
import { compareLoads } from "../load.ts";
import { runCli, startBaseline, startProduct } from "../process.ts";
import type { Bench } from "../suite.ts";

export default async function auditedRead(bench: Bench): Promise<void> {
  await using database = await benchDatabase(bench);
  const accounts = await seedAccounts(database.sql, bench.scaled(100_000));
  await using product = await startProduct(bench, database);
  await using baseline = await startBaseline("one_lock_per_read.ts", database.env);
  const headers = await product.signIn("rep2");
  const requests = accounts.map(({ id }) => ({ path: `/api/v1/accounts/${id}/entitlements`, headers }));

  for (const { path } of requests.slice(0, 40)) {
    const [ours, theirs] = await Promise.all(
      [product, baseline].map(async ({ url }) => (await fetch(url + path, { headers })).json()),
    );
    assert.ok(ours.entitlements.seats);
    assert.deepEqual(ours, theirs);
  }

  const samples = await compareLoads(bench, `Audited reads: ${accounts.length} accounts, 64 connections`, {
    Countersign: { ...product, requests },
    "One lock per read": { ...baseline, requests },
  });

  const answered = Object.values(samples).flat().reduce((sum, run) => sum + run.answered, 0);
  const { verified } = JSON.parse((await runCli(bench, database, ["audit", "verify", "--json"])).out);
  assert.ok(verified >= answered, `${answered} answers, but ${verified} records`);
}
