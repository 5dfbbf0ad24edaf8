import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { benchDatabase } from "../database.ts";
import { baselinePath, freePort, megabytes, runCli } from "../process.ts";
import { alternate, type Bench, median } from "../suite.ts";

const ROUNDS = 15;

function integrations(port: number): Record<string, string> {
  return {
    COUNTERSIGN_OIDC_ISSUER: `http://127.0.0.1:${port}`,
    COUNTERSIGN_OIDC_CLIENT_ID: "benchmark",
    COUNTERSIGN_OIDC_CLIENT_SECRET: "benchmark",
    STRIPE_API_URL: `http://127.0.0.1:${port}`,
    STRIPE_SECRET_KEY: "sk_test_benchmark",
    STRIPE_WEBHOOK_SECRET: "whsec_benchmark",
    COUNTERSIGN_SMTP_URL: `smtp://127.0.0.1:${port}`,
    COUNTERSIGN_MAIL_FROM: "desk@provider.example",
    COUNTERSIGN_MCP: "on",
  };
}

/** Times are from the process's launch. Memory is what is resident once it has answered and gone quiet. */
type Start = Record<"healthz" | "answer" | "cpu" | "megabytes", number>;

function cpuMilliseconds(pid: number): number {
  return readdirSync(`/proc/${pid}/task`)
    .reduce(
      (sum, thread) => sum + parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8")),
      0,
    ) / 1e6;
}

async function start(args: string[], env: object, ask: (url: string) => Promise<void>): Promise<Start> {
  const port = freePort();
  const url = `http://127.0.0.1:${port}`;
  const launched = performance.now();
  await using child = new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", ...args],
    env: { ...env, PORT: String(port) },
    stdout: "null",
  }).spawn();
  let ended = false;
  child.status.then(() => ended = true);
  // A refused connection costs the machine less than a failed request does.
  while (!await Deno.connect({ port }).then((socket) => (socket.close(), true), () => false)) {
    assert.ok(!ended, "It ended before it listened.");
    await sleep(1);
  }
  assert.match(await (await fetch(`${url}/healthz`)).text(), /ok|up/);
  const healthz = performance.now() - launched;
  await ask(url);
  const answer = performance.now() - launched;
  const cpu = cpuMilliseconds(child.pid);
  await sleep(300);
  return { healthz, answer, cpu, megabytes: megabytes(child.pid, "VmRSS") };
}

export default async function coldStart(bench: Bench): Promise<void> {
  await using database = await benchDatabase(bench);
  // A real instance, which loads no demo and hashes no password as it starts.
  await database.sql`delete from demo_mark`;
  const created = await runCli(
    bench,
    database,
    "key create Benchmark --scope entitlements.check --json".split(" "),
  );
  const request = {
    method: "POST",
    headers: { authorization: `Bearer ${JSON.parse(created.out).secret}` },
    body: JSON.stringify({ context: { targetingKey: "alder" } }),
  };
  const post = (url: string): Promise<Response> => fetch(`${url}/ofrep/v1/evaluate/flags/seats`, request);
  const check = async (url: string): Promise<void> =>
    assert.equal((await (await post(url)).json()).value, true);
  const product = (flags: string[], env = {}) => (): Promise<Start> =>
    start([...flags, bench.entry("main")], { ...database.env, ...env }, check);

  // A start calls none of the integrations, so nothing needs to answer for them.
  using unanswered = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const starts = await alternate({
    "empty Deno server": () =>
      start(
        ["--no-config", baselinePath("empty_server.js")],
        {},
        async (url) => void await (await post(url)).text(),
      ),
    "the driver and one query": () => start([baselinePath("one_query.js")], database.env, check),
    "Countersign": product([]),
    "with sign-on, Stripe, email and MCP on": product([], integrations(unanswered.addr.port)),
    "without Deno's code cache": product(["--no-code-cache"]),
  }, ROUNDS);

  const typical = (samples: Start[], figure: keyof Start): number =>
    median(samples.map((one) => one[figure]));
  const ratio = (samples: Start[], figure: keyof Start): number =>
    typical(samples, figure) / typical(starts["empty Deno server"], figure);
  bench.report(
    `Cold start to /healthz, and on to an entitlement check (median of ${ROUNDS})`,
    Object.entries(starts).map(([server, samples]) => ({
      server,
      "/healthz ms": typical(samples, "healthz"),
      "× empty": ratio(samples, "healthz"),
      "check ms": typical(samples, "answer"),
      "check × empty": ratio(samples, "answer"),
      "CPU ms": typical(samples, "cpu"),
      "CPU × empty": ratio(samples, "cpu"),
      "idle MB": typical(samples, "megabytes"),
    })),
  );
}
