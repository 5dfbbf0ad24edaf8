/** What is read and done for one customer, for an ordinary one and for one that is as large as the limits allow. */
import assert from "node:assert/strict";
import { FIVE_MINUTES, periodOf } from "@/integrations/client/protocol.ts";
import { grow, type Size } from "../customer.ts";
import { benchDatabase } from "../database.ts";
import { type } from "../journeys/desk.ts";
import { Site } from "../journeys/site.ts";
import { runCli, startProduct } from "../process.ts";
import { type Bench, median } from "../suite.ts";
import { seedTenants } from "../tenants.ts";

const ROUNDS = 7;

const ORDINARY: Size = { people: 5, months: 2, grants: 3, cases: 3, mailboxes: 5, versions: 2, jobs: 1 };
const LARGE: Size = {
  people: 50_000,
  months: 200,
  grants: 3000,
  cases: 5000,
  mailboxes: 500,
  versions: 300,
  jobs: 3000,
};

async function read(site: Site): Promise<void> {
  await site.open("rep2", {
    "/accounts/{account}": "{external_id}",
    "/api/v1/accounts?query={owner}": "{account}",
    "/api/v1/accounts/{account}/entitlements": "seats",
    "/api/v1/accounts/{account}/history": "pro",
    "/api/v1/accounts/{account}/cases": "Explained",
  });
  await site.open("operator", {
    "/tenants?query={account}": "{tenant}",
    "/tenants/{tenant}": "Mailbox 4",
    "/tenants/{tenant}?mailbox_id={mailbox}": "Mailbox",
    "/tenants/{tenant}/settings": "{tenant}",
    "/tenants/{tenant}/mailboxes": "Mailbox 4",
    "/tenants/{tenant}/history": "{tenant}",
    "/tenants/{tenant}/jobs": "Expired",
    "/api/v1/tenants/{tenant}": "{mailbox}",
    "/api/v1/tenants/{tenant}/versions": '"version":',
  });
  await site.open("key", {
    "/api/v1/provider/accounts/{external_id}": "{account}",
    "/api/v1/provider/accounts/{external_id}/people": "@{external_id}",
  });
  await site.open("tenant", { "/link/v1/settings": "{mailbox}", "/link/v1/jobs": '"jobs":[]' });
}

async function act(site: Site, round: number, mailboxIds: string[]): Promise<void> {
  const { values } = site;
  const rep = (request: string, expected: string, body?: object): ReturnType<Site["send"]> =>
    site.send("rep2", request, expected, body);
  values.case = (await rep("POST /api/v1/cases", "case_", { account_id: "{account}" })).id!;
  await rep("PUT /api/v1/cases/{case}/contact", "", { email: "{owner}" });
  await rep("POST /api/v1/cases/{case}/contact-authentication", "", {
    method: "account_details",
    passed: true,
  });
  await type(site, {
    "/entitlements": "seats",
    "/why {viewer} create-api-token": "role",
    "/history": "Seats",
    "/health": "Last pull",
    "/settings": "Mailbox 4",
    "/jobs": "reset_learning",
    "/role-change {viewer} admin promoted": "chg_",
    "/tenant-settings mailbox={mailbox} poll_minutes=9 too often": "chg_",
  });
  await rep("/cases/{case}", "{owner}");
  await rep("/agents/{case}/commands", "/grant");
  const grant = { kind: "grant", feature: "seats", quota: 1, days: 1, reason: "A contractor" };
  values.change = (await rep("POST /api/v1/cases/{case}/changes", "awaiting_confirmation", grant)).id!;
  await rep("POST /api/v1/changes/{change}/confirmation", '"status"', {});
  await rep("POST /api/v1/cases/{case}/closure", "", { summary: "Explained" });

  await site.send("key", `PUT /api/v1/provider/accounts/{external_id}/people/{viewer}`, "", {
    name: `Viewer ${round}`,
    role: "viewer",
  });
  await site.send("key", "POST /ofrep/v1/evaluate/flags", "seats", {
    context: { targetingKey: "{external_id}" },
  });
  const period = periodOf(Date.now() - round * FIVE_MINUTES, FIVE_MINUTES);
  const points = mailboxIds.map((mailbox_id) => ({
    metric: "last_completed_poll",
    mailbox_id,
    period,
    value: period,
  }));
  await site.send("tenant", "POST /ingest/v1/metrics", '"conflicts":0', { points });
}

export default async function largeCustomer(bench: Bench): Promise<void> {
  await using database = await benchDatabase(bench);
  const tenants = (await seedTenants(database, 2000)).filter(({ plan }) => plan === "business");
  await using product = await startProduct(bench, database);
  const customers: [Site, string[]][] = [];
  for (const size of [ORDINARY, LARGE]) {
    const tenant = tenants.pop()!;
    const site = new Site(database, product, 0);
    const [{ external_id }] = await database.sql<
      [{ external_id: string }]
    >`select external_id from accounts where id = ${tenant.account_id}`;
    Object.assign(site.values, {
      external_id,
      account: tenant.account_id,
      tenant: tenant.id,
      mailbox: tenant.mailbox_ids[0],
      owner: `person1@${external_id}.example`,
      viewer: `person4@${external_id}.example`,
    });
    Object.assign(site.callers, {
      key: (await site.stage()).key,
      tenant: { authorization: `Bearer ${tenant.token}` },
    });
    customers.push([site, await grow(database.sql, tenant, size)]);
  }
  await database.sql.unsafe("vacuum analyze");
  for (const [site] of customers) {
    await site.send("operator", "/tenants/{tenant} before a sweep", "Mailbox 4");
  }
  await runCli(bench, database, ["sweep"]);

  for (let round = 0; round < ROUNDS; round++) {
    for (const [site, mailboxIds] of customers) {
      await read(site);
      await site.attempt(() => act(site, round, mailboxIds));
    }
  }
  const [ordinary, large] = customers.map(([site]) => site) as [Site, Site];
  const rows = [...large.times].map(([what, times]) => ({
    what,
    "ordinary ms": median(ordinary.times.get(what) ?? [NaN]),
    "large ms": median(times),
    "large KB": large.lengths.get(what)! / 1024 || "",
  }));
  bench.report(
    `An ordinary customer and a large one, slowest first. The server's peak is ${product.peakMegabytes()} MB`,
    rows.sort((a, b) => b["large ms"] - a["large ms"]),
  );
  const failures = [...ordinary.failures, ...large.failures];
  assert.ok(failures.length === 0, `Wrong answers:\n${failures.join("\n")}`);
}
