/** Every route, tool, command and sweep stage, on a provider's year at two sizes. */
import assert from "node:assert/strict";
import { AREAS } from "@/app/areas/mod.ts";
import { listRoutes } from "@/app/define.ts";
import { TOOLS } from "@/subsystems/assistant/mod.ts";
import { cast } from "../journeys/cast.ts";
import { commands } from "../journeys/commands.ts";
import { desk } from "../journeys/desk.ts";
import * as reading from "../journeys/reading.ts";
import { remaining } from "../journeys/remaining.ts";
import { figures, sweep } from "../journeys/upkeep.ts";
import { type Journey, Site } from "../journeys/site.ts";
import { populated } from "../population/mod.ts";
import { startProduct } from "../process.ts";
import { type Bench, median } from "../suite.ts";

const TARGET = 1.5;
const JOURNEYS: Record<string, Journey> = { sweep, figures, ...reading, desk, commands };
const ROUNDS = { least: 5, most: 31 };
/** While a step's ratio is above this, its journey is repeated, so that a miss is not one of chance. */
const DOUBTFUL = 1.25;

export default async function pages(bench: Bench): Promise<void> {
  await using running = new AsyncDisposableStack();
  const sites: Site[] = [];
  for (const accounts of [bench.scaled(100_000), bench.scaled(1_000_000)]) {
    const database = running.use(await populated(bench, accounts));
    await database.sql`delete from mcp_clients`;
    const product = running.use(await startProduct(bench, database, { COUNTERSIGN_MCP: "on" }));
    sites.push(new Site(database, product, accounts));
  }
  const [small, large] = sites as [Site, Site];
  const typical = ({ times }: Site, what: string): number => median(times.get(what) ?? [NaN]);
  const ratioOf = (what: string): number => typical(large, what) / typical(small, what);

  async function travel(journeys: [string, Journey][]): Promise<void> {
    for (const [, journey] of journeys.filter(([name]) => bench.only.test(name))) {
      const [end, earlier] = [Date.now() + 2000 * bench.seconds, large.times.size];
      const inDoubt = (): boolean =>
        [...large.times.keys()].slice(earlier).some((what) => ratioOf(what) > DOUBTFUL);
      for (
        let round = 0;
        round < ROUNDS.most && Date.now() < end && (round < ROUNDS.least || inDoubt());
        round++
      ) {
        for (const site of round % 2 ? sites.toReversed() : sites) {
          await cast(site);
          await site.attempt(() => journey(site));
        }
      }
    }
  }
  const hasReached = (route: string): boolean => {
    const form = new RegExp(`^${route.replace(/:\w+/g, "[^/]+")}$`);
    return [...large.reached].some((request) => form.test(request));
  };
  await travel(Object.entries(JOURNEYS));
  await travel(remaining(hasReached));

  const rows = [...large.times].map(([what, times]) => ({
    what,
    runs: times.length,
    "small ms": typical(small, what),
    "large ms": typical(large, what),
    ratio: ratioOf(what),
    "answer grew": large.lengths.get(what)! / small.lengths.get(what)! || "",
  }));
  const within = rows.filter(({ ratio }) => ratio <= TARGET).length;
  bench.report(
    `${small.accounts} and ${large.accounts} accounts, worst first: ${within} of ${rows.length} are within ${TARGET} times`,
    rows.sort((a, b) => b.ratio - a.ratio),
  );
  const untimed = [
    ...(await listRoutes()).map(({ method, pattern }) => `${method} ${pattern}`),
    ...TOOLS.map(({ name }) => name),
    ...AREAS.flatMap(({ commands = [] }) => commands).map(({ name }) => `cli ${name}( .*)?`),
  ].filter((name) => !hasReached(name));
  if (bench.only.test("")) console.log(`Not timed: ${untimed.join(", ").replaceAll("( .*)?", "")}`);
  const failures = sites.flatMap(({ failures }) => [...failures]);
  assert.ok(failures.length === 0, `Wrong answers:\n${failures.join("\n")}`);
}
