import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { FIVE_MINUTES, HOUR, periodOf, type Point } from "@/integrations/client/protocol.ts";
import { cpuOf, cpuOfDatabase } from "../cpu.ts";
import { type BenchDatabase, benchDatabase } from "../database.ts";
import { startProduct } from "../process.ts";
import { alternate, type Bench, median, milliseconds } from "../suite.ts";
import { type SeededTenant, seedTenants } from "../tenants.ts";

const ROUNDS = 7;
const CONNECTIONS = 64;
const BARE_BATCH = 5000;

const COUNTS = {
  emails_by_bucket: ["action", "fyi", "noise"],
  emails_by_rule: ["learned_sender", "known_sender", "model"],
  corrections_by_type: ["to_action"],
  poll_gaps: [undefined],
  history_resets: [undefined],
};
const ALERTS = ["poll_gap", "history_reset", "correction_rate", "mailbox_access"];

type Sample = Record<"rate" | "database" | "server", number>;
type Payload = (tenant: SeededTenant, period: string) => Point[];

const totals: Payload = ({ mailbox_ids }, period) =>
  mailbox_ids.flatMap((mailbox_id, index) => [
    ...Object.entries(COUNTS).flatMap(([metric, dimensions]) =>
      dimensions.map((dimension) => ({ metric, mailbox_id, period, dimension, value: 7 + index }))
    ),
    { metric: "correction_rate", mailbox_id, period, value: 0.04 },
  ]);

const readings: Payload = ({ mailbox_ids }, period) => [
  ...ALERTS.map((dimension) => ({ metric: "alert_state", period, dimension, value: "clear" })),
  ...mailbox_ids.map((mailbox_id) => ({ metric: "last_completed_poll", mailbox_id, period, value: period })),
];

/** Times the tasks, a few at once. */
function timed<Task>(tasks: Task[], atOnce: number, run: (task: Task) => Promise<unknown>): Promise<number> {
  const waiting = tasks.values();
  const worker = async (): Promise<void> => {
    for (const task of waiting) await run(task);
  };
  return milliseconds(() => Promise.all(Array.from({ length: atOnce }, worker)));
}

/** Over plain sockets, since the client shares the machine and `wrk` cannot send each request exactly once. */
async function push(url: string, tenants: SeededTenant[], payloads: Point[][]): Promise<number> {
  const { host, hostname, port } = new URL(url);
  const requests = tenants.map(({ token }, index) => {
    const body = JSON.stringify({ points: payloads[index] });
    return Buffer.from(
      `POST /ingest/v1/metrics HTTP/1.1\r\nhost: ${host}\r\nauthorization: Bearer ${token}\r\n` +
        `content-type: application/json\r\ncontent-length: ${body.length}\r\n\r\n${body}`,
    );
  });
  const receipt = JSON.stringify({ stored: payloads[0]!.length, duplicates: 0, conflicts: 0 });
  using sockets = new DisposableStack();
  const idle = await Promise.all(Array.from({ length: CONNECTIONS }, async () => ({
    socket: sockets.use(await Deno.connect({ hostname, port: Number(port) })),
    buffer: Buffer.alloc(8192),
  })));
  return await timed(requests, CONNECTIONS, async (request) => {
    const { socket, buffer } = idle.pop()!;
    for (let sent = 0; sent < request.length;) sent += await socket.write(request.subarray(sent));
    let answer = "";
    while (!answer.endsWith("}")) {
      answer += buffer.toString(
        "latin1",
        0,
        await socket.read(buffer) ?? assert.fail("The connection closed."),
      );
    }
    assert.ok(answer.endsWith(receipt), answer);
    idle.push({ socket, buffer });
  });
}

/** No HTTP, token, validation or check for repeats, and its parameters are written before the clock starts. */
function insertBare(
  { sql }: BenchDatabase,
  tenants: SeededTenant[],
  payloads: Point[][],
  connections: number,
): Promise<number> {
  const rows = tenants.flatMap(({ id }, index) =>
    payloads[index]!.map(({ metric, period, mailbox_id = '""', dimension = '""', value }) => {
      const number = typeof value === "number" ? value : Date.parse(value);
      return [
        id,
        metric,
        period,
        mailbox_id,
        dimension,
        ...isNaN(number) ? ["null", value] : [number, "null"],
      ];
    })
  );
  const batches = Array.from({ length: Math.ceil(rows.length / BARE_BATCH) }, (_, index) => {
    const batch = rows.slice(index * BARE_BATCH, (index + 1) * BARE_BATCH);
    return rows[0]!.map((_, column) => `{${batch.map((row) => row[column])}}`);
  });
  return timed(batches, connections, (columns) =>
    sql.unsafe(
      `insert into metric_points (tenant_id, metric, period, mailbox_id, dimension, value, choice)
      select * from unnest($1::text::text[], $2::text::text[], $3::text::timestamptz[], $4::text::text[],
        $5::text::text[], $6::text::float8[], $7::text::text[])`,
      columns,
      { prepare: true },
    ));
}

export default async function ingest(bench: Bench): Promise<void> {
  await using database = await benchDatabase(bench);
  // Tenants do not report in the order of their ids.
  const tenants = (await seedTenants(database, bench.scaled(10_000)))
    .sort((a, b) => a.id.slice(-12).localeCompare(b.id.slice(-12)));
  await using product = await startProduct(bench, database);
  const start = Date.now();
  let expected = 0;

  const rows = [];
  const kinds = [["Hourly totals", totals, HOUR], ["5-minute readings", readings, FIVE_MINUTES]] as const;
  for (const [name, payload, grain] of kinds) {
    let round = 0;
    const size = payload(tenants[0]!, "").length;
    const points = size * tenants.length;
    const measured = (send: (payloads: Point[][]) => Promise<number>) => async (): Promise<Sample> => {
      const period = periodOf(start - ++round * grain, grain);
      await database.sql`select add_metric_partition(${period})`;
      expected += points;
      const before = { database: await cpuOfDatabase(database.sql), server: cpuOf(product.pid) };
      const time = await send(tenants.map((tenant) => payload(tenant, period)));
      return {
        rate: 1000 * points / time,
        database: 1000 * (await cpuOfDatabase(database.sql) - before.database) / points,
        server: 1000 * (cpuOf(product.pid) - before.server) / points,
      };
    };
    const samples = await alternate({
      "ingest": measured((payloads) => push(product.url, tenants, payloads)),
      "bare, one connection": measured((payloads) => insertBare(database, tenants, payloads, 1)),
      "bare, two connections": measured((payloads) => insertBare(database, tenants, payloads, 2)),
    }, ROUNDS);
    const typical = (runs: Sample[], figure: keyof Sample): number => median(runs.map((run) => run[figure]));
    rows.push(
      ...Object.entries(samples).map(([by, runs]) => ({
        payload: `${name}, ${size} points`,
        by,
        "points/s": Math.round(typical(runs, "rate")),
        "ingest / this": typical(samples.ingest, "rate") / typical(runs, "rate"),
        "database CPU µs a point": typical(runs, "database"),
        "server CPU µs a point": typical(runs, "server"),
      })),
    );
  }
  const [stored] = await database.sql`
    select count(*) from metric_points where tenant_id = any(${tenants.map(({ id }) => id)})`;
  assert.equal(stored!.count, expected);
  bench.report(
    `Ingest over ${CONNECTIONS} connections, against inserts of ${BARE_BATCH} rows: ` +
      `${tenants.length} tenants of 5 mailboxes`,
    rows,
  );
}
