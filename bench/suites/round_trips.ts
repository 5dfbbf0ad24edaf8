import { listRoutes } from "@/app/define.ts";
import { benchDatabase, PASSWORD } from "../database.ts";
import { startProduct } from "../process.ts";
import { countingRelay } from "../round_trips.ts";
import type { Bench } from "../suite.ts";
import { countedSettings, roundTrips, Stage, TARGETS, VISITS } from "../visits/mod.ts";

export default async function roundTripsOfEveryRoute(bench: Bench): Promise<void> {
  await using database = await benchDatabase(bench);
  using relay = await countingRelay(database.url);
  await using product = await startProduct(bench, database, countedSettings(relay));
  const stage = await Stage.set(product.url, PASSWORD);

  const rows: { request: string; kind: string; "round trips": number; over: number }[] = [];
  for (const visit of VISITS.filter(({ name }) => bench.only.test(name))) {
    await database.sql`delete from counters`;
    const target = TARGETS[visit.kind];
    const trips = await roundTrips(stage, relay, visit, {
      gatherMs: [10, 10, 30],
      enough: Math.min(target, 3),
    });
    rows.push({ request: visit.name, kind: visit.kind, "round trips": trips, over: trips - target });
  }
  bench.report(
    "Database round trips in sequence, authentication included, worst first",
    rows.toSorted((a, b) => b.over - a.over),
  );
  bench.report(
    "Requests within their target",
    Object.entries(TARGETS).map(([kind, target]) => {
      const ofKind = rows.filter((row) => row.kind === kind);
      return { kind, target, counted: ofKind.length, within: ofKind.filter(({ over }) => over <= 0).length };
    }),
  );
  const counted = new Set(VISITS.map(({ name }) => /^\S+ [^? ]+/.exec(name)![0]));
  const routes = (await listRoutes()).map(({ method, pattern }) => `${method} ${pattern}`);
  bench.report(
    "Not counted: sockets, set-up, and what needs another service or a failure",
    routes.filter((route) => !counted.has(route)).map((route) => ({ route })),
  );
}
