import assert from "node:assert/strict";
import { join } from "node:path";
import { currentConfig } from "@/app/system.ts";
import { catalogueOf } from "@/subsystems/product/mod.ts";
import { type BenchDatabase, benchDatabase, seedAccounts } from "../database.ts";
import { compareLoads, load, type LoadRequest } from "../load.ts";
import { baselinePath, freePort, type Running, startProcess, startProduct } from "../process.ts";
import type { Bench } from "../suite.ts";

const FEATURES = ["sso", "api-access", "analytics", "audit-export"];

/** Needs `opa` on the path. */
export default async function checks(bench: Bench): Promise<void> {
  await using database = await benchDatabase(bench);
  const accounts = await seedAccounts(database.sql, bench.scaled(100_000));
  await using product = await startProduct(bench, database);
  const created = await fetch(`${product.url}/api/v1/keys`, {
    method: "POST",
    headers: await product.signIn("operator"),
    body: JSON.stringify({ name: "Benchmark", scopes: ["entitlements.check"] }),
  });
  const { secret } = await created.json();
  const headers = { authorization: `Bearer ${secret}` };

  const folder = await Deno.makeTempDir();
  await Deno.writeTextFile(join(folder, "data.json"), JSON.stringify(await opaData(database, secret)));
  await using guarded = await startOpa(folder, true);
  await using open = await startOpa(folder, false);
  await Deno.remove(folder, { recursive: true });

  const asked = accounts.map(({ external_id }, index) => ({
    account: external_id,
    feature: FEATURES[index % 7 % 4]!,
  }));
  const ours = asked.map(({ account, feature }): LoadRequest => ({
    path: `/ofrep/v1/evaluate/flags/${feature}`,
    headers,
    body: JSON.stringify({ context: { targetingKey: account } }),
  }));
  const theirs = asked.map((input): LoadRequest => ({
    path: "/v0/data/entitlements/allowed",
    headers,
    body: JSON.stringify(input),
  }));

  const ask = async (url: string, { path, ...request }: LoadRequest): Promise<boolean & { value: boolean }> =>
    (await fetch(url + path, { method: "POST", ...request })).json();
  for (const [index, request] of ours.slice(0, 200).entries()) {
    assert.equal((await ask(product.url, request)).value, await ask(guarded.url, theirs[index]!));
  }

  // OPA has read its data by now. Each account's first check loads its facts, so all are asked about once.
  const first = await load({ ...product, requests: ours }, 2);
  bench.report("Checks just after a start", [{ "requests/s": Math.round(first.rate), "p99 ms": first.p99 }]);
  await load({ ...product, requests: ours }, Math.ceil(1.5 * ours.length / first.rate));

  await compareLoads(bench, `Entitlement checks: ${accounts.length} accounts, 64 connections`, {
    Countersign: { ...product, requests: ours },
    "OPA, with a token": { ...guarded, requests: theirs },
    "OPA, no authentication": { ...open, requests: theirs },
  });
}

async function opaData({ sql, system }: BenchDatabase, token: string): Promise<object> {
  const [{ accounts }] = await sql<[{ accounts: object }]>`
    select json_object_agg(external_id, json_build_object(
      'on_hold', exists (select from holds where account_id = a.id and ends_at is null),
      'terms', array(
        select json_build_object('plan', plan, 'starts', (extract(epoch from starts_at) * 1e9)::bigint,
          'ends', coalesce((extract(epoch from ends_at) * 1e9)::bigint, 9000000000000000000))
        from terms where account_id = a.id),
      'addons', array(select addon from held_addons where account_id = a.id),
      'grants', array(
        select json_build_object('feature', feature, 'ends', (extract(epoch from ends_at) * 1e9)::bigint)
        from grants where account_id = a.id)
    )) as accounts from accounts a`;
  const { plans, addons } = catalogueOf(await currentConfig(system));
  const features = (entries: Record<string, { features: object }>): object =>
    Object.fromEntries(Object.entries(entries).map(([key, entry]) => [key, entry.features]));
  return { accounts, plans: features(plans), addons: features(addons), tokens: { [token]: true } };
}

/** OPA at its best: no request log, data held in the form that it reads fastest, and no calls to the outside. */
function startOpa(folder: string, authenticate: boolean): Promise<Running> {
  const port = freePort();
  return startProcess([
    ...["opa", "run", "--server", `--addr=127.0.0.1:${port}`, "--log-level=error", "--skip-version-check"],
    "--optimize-store-for-read-speed",
    ...authenticate ? ["--authentication=token", "--authorization=basic", baselinePath("bearer.rego")] : [],
    baselinePath("entitlements.rego"),
    join(folder, "data.json"),
  ], port);
}
