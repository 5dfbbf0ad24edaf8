import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { SettingsDocument } from "@/subsystems/tenant/mod.ts";
import { type Answer, burst } from "../burst.ts";
import { benchDatabase } from "../database.ts";
import { compareLoads, load, pacedDuring, type Target } from "../load.ts";
import { startBaseline, startProduct } from "../process.ts";
import { alternate, type Bench, median, quantile } from "../suite.ts";
import { type SeededTenant, seedTenants } from "../tenants.ts";

const PATH = "/link/v1/settings";

const ROUNDS = 5;

function pullAtOnce(url: string, headers: Record<string, string>[]): Promise<Answer[]> {
  return burst(url, headers.map((headers) => ({ path: PATH, headers })));
}

function assertOwnDocument({ status, text }: Answer, tenant: SeededTenant): void {
  assert.equal(status, 200, text);
  const { tenant_id, mailboxes }: SettingsDocument = JSON.parse(text);
  assert.deepEqual([tenant_id, mailboxes.map(({ id }) => id)], [tenant.id, tenant.mailbox_ids]);
  assert.equal(mailboxes.filter(({ usable }) => usable).length, tenant.plan === "free" ? 1 : 5);
}

export default async function link(bench: Bench): Promise<void> {
  await using database = await benchDatabase(bench);
  const tenants = await seedTenants(database, bench.scaled(10_000));
  await using product = await startProduct(bench, database);

  const headers = await product.signIn("rep2");
  const reads = tenants.map(({ account_id }) => ({
    path: `/api/v1/accounts/${account_id}/entitlements`,
    headers,
  }));
  const desk = { ...product, requests: reads };
  await load(desk, 1, 16);

  const bearers = tenants.map(({ token }) => ({ authorization: `Bearer ${token}` }));
  const first = await pacedDuring(desk, () => pullAtOnce(product.url, bearers));
  first.result.forEach((answer, index) => assertOwnDocument(answer, tenants[index]!));
  const [noted] = await database.sql`
    select count(*) from link_pulls where tenant_id = any(${tenants.map(({ id }) => id)})`;
  assert.equal(noted!.count, tenants.length);

  const holding = bearers.map((bearer, index) => ({ ...bearer, "if-none-match": first.result[index]!.etag }));
  const alone = (staff: Target) => (): Promise<typeof first> =>
    pacedDuring(staff, () => sleep<Answer[]>(bench.seconds * 1000, []));
  const beside =
    (staff: Target, all: Record<string, string>[], status: number) => (): Promise<typeof first> =>
      pacedDuring(staff, async () => {
        const answers = await pullAtOnce(staff.url, all);
        assert.deepEqual(new Set(answers.map((answer) => answer.status)), new Set([status]));
        return answers;
      });
  await using bare = await startBaseline("three_queries.js", database.env);
  const bareDesk = { ...bare, requests: reads };
  await load(bareDesk, 1, 16);
  const runs = await alternate({
    "None": alone(desk),
    "Unchanged": beside(desk, holding, 304),
    "Full": beside(desk, bearers, 200),
    "Bare server: none": alone(bareDesk),
    "Bare server: answered unread": beside(bareDesk, holding, 304),
  }, ROUNDS);
  const deskTime = (some: typeof first[], share: number): number =>
    quantile(some.flatMap(({ times }) => times), share);
  bench.report(
    `${tenants.length} tenants of 5 mailboxes pull at once, beside the desk's audited reads. ` +
      `The server's peak is ${product.peakMegabytes()} MB`,
    Object.entries({ ...runs, "The first ever": [first] }).map(([pulls, some]) => ({
      pulls,
      "last answer ms": median(
        some.map(({ result }) => Math.max(0, ...result.map((one) => one.milliseconds))),
      ),
      "desk p50 ms": deskTime(some, 0.5),
      "desk p99 ms": deskTime(some, 0.99),
      "p99 ratio": deskTime(some, 0.99) /
        deskTime(runs[pulls.startsWith("Bare") ? "Bare server: none" : "None"], 0.99),
    })),
  );

  const pulls = (all: Record<string, string>[]): typeof reads =>
    all.map((headers) => ({ path: PATH, headers }));
  await compareLoads(bench, `Pulls against audited reads: ${tenants.length} tenants, 64 connections`, {
    "Unchanged pulls": { ...product, requests: pulls(holding) },
    "Audited reads": desk,
    "Full pulls": { ...product, requests: pulls(bearers) },
  });
}
