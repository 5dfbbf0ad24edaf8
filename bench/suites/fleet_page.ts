import assert from "node:assert/strict";
import { sweep } from "@/app/sweep.ts";
import { type BenchDatabase, benchDatabase } from "../database.ts";
import { startProduct } from "../process.ts";
import { alternate, type Bench, median, milliseconds } from "../suite.ts";
import { seedTenants } from "../tenants.ts";

const ROUNDS = 21;
const PAGES = {
  "Quiet links first": "/tenants",
  "By correction rate": "/tenants?sort=correction_rate",
  "A search": "/tenants?query=customer",
};

/** Three points an hour for each mailbox, all recent enough to count. Every hundredth tenant is quiet. */
async function seedMetrics({ sql }: BenchDatabase, hours: number): Promise<number> {
  await sql`
    insert into link_pulls select id, now() - (row_number() over (order by id) % 100 = 1)::int * interval '2 hours'
    from tenants on conflict do nothing`;
  const { count } = await sql`
    insert into metric_points (tenant_id, metric, period, mailbox_id, dimension, value)
    select m.tenant_id, metric, date_trunc('hour', now()) - hour * interval '1 hour', m.id, dimension, value
    from mailboxes m, generate_series(1, ${hours}::int) hour, lateral (values
      ('correction_rate', '', (hashtext(m.id) & 63) / 1000.0), ('emails_by_bucket', 'action', 20), ('poll_gaps', '', 0)
    ) point (metric, dimension, value)
    where m.label like 'Mailbox %' order by 1, 2, 3, 4`;
  await sql.unsafe("vacuum analyze");
  return count;
}

interface Fleet {
  points: number;
  sweepMs: number;
  time(path: string): () => Promise<number>;
}

export default async function fleetPage(bench: Bench): Promise<void> {
  await using resources = new AsyncDisposableStack();
  const tenants = bench.scaled(10_000);

  async function fleetWith(hours: number): Promise<Fleet> {
    const database = resources.use(await benchDatabase(bench));
    await seedTenants(database, tenants);
    const points = await seedMetrics(database, hours);
    const sweepMs = await milliseconds(async () => {
      assert.ok((await sweep(database.system)).every(({ failed }) => !failed));
    });
    await database.sql.unsafe("analyze tenant_figures");
    const product = resources.use(await startProduct(bench, database));
    const headers = await product.signIn("operator");
    const time = (path: string) => (): Promise<number> =>
      milliseconds(async () => {
        const html = await (await fetch(product.url + path, { headers })).text();
        const rows = html.split(/<th scope="row"[^>]*>/).slice(1);
        assert.equal(rows.length, Math.min(50, tenants));
        assert.ok(rows.some((row) => row.includes(`>${(5 * 20 * hours).toLocaleString("en")}<`)));
        if (!path.includes("sort")) assert.match(rows[0]!, /Quiet/);
      });
    return { points, sweepMs, time };
  }

  const [small, large] = [await fleetWith(2), await fleetWith(20)];
  const rows = [];
  for (const [page, path] of Object.entries(PAGES)) {
    const samples = await alternate({ small: small.time(path), large: large.time(path) }, ROUNDS);
    rows.push([page, median(samples.small), median(samples.large)] as const);
  }
  rows.push(["The sweep, once", small.sweepMs, large.sweepMs] as const);
  bench.report(
    `The fleet page: ${tenants} tenants of 5 mailboxes`,
    rows.map(([what, smallMs, largeMs]) => ({
      what,
      [`ms with ${small.points} points`]: smallMs,
      [`ms with ${large.points} points`]: largeMs,
      ratio: largeMs / smallMs,
    })),
  );
}
