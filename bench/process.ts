import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import project from "../deno.json" with { type: "json" };
import { fileURLToPath } from "node:url";
import { type BenchDatabase, PASSWORD } from "./database.ts";
import type { Bench } from "./suite.ts";

/** The server is measured as `deno task start` runs it. */
const V8_FLAGS = project.tasks.start.split(" ").filter((word) => word.startsWith("--v8-flags="));

export interface Running extends AsyncDisposable {
  url: string;
  pid: number;
  /** The most resident memory that the process has had. */
  peakMegabytes(): number;
  /** Its resident memory now. */
  megabytes(): number;
}

export function freePort(): number {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return listener.addr.port;
}

export function megabytes(pid: number, figure: "VmHWM" | "VmRSS"): number {
  return Math.round(
    Number(new RegExp(`${figure}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) /
      1024,
  );
}

/** Starts a server, and waits until it answers anything on its loopback port. Disposing of it stops it. */
export async function startProcess(
  [program, ...args]: string[],
  port: number,
  env: Record<string, string> = {},
): Promise<Running> {
  const child = new Deno.Command(program!, { args, env: { ...env, PORT: String(port) }, stdout: "null" })
    .spawn();
  const url = `http://127.0.0.1:${port}`;
  let ended = false;
  const ending = child.status.then(() => ended = true);
  while (!await fetch(`${url}/healthz`).then((response) => response.bytes(), () => undefined)) {
    if (ended) throw new Error(`${program} ended before it listened.`);
    await sleep(5);
  }
  return {
    url,
    pid: child.pid,
    peakMegabytes: () => megabytes(child.pid, "VmHWM"),
    megabytes: () => megabytes(child.pid, "VmRSS"),
    async [Symbol.asyncDispose](): Promise<void> {
      if (!ended) child.kill();
      await ending;
    },
  };
}

export function baselinePath(file: string): string {
  return fileURLToPath(new URL(`baselines/${file}`, import.meta.url));
}

export function startBaseline(file: string, env: Record<string, string>): Promise<Running> {
  return startProcess([Deno.execPath(), "run", "-A", baselinePath(file)], freePort(), env);
}

export interface Product extends Running {
  /** The headers of one of the demo's staff, such as "rep2". */
  signIn(login: string): Promise<Record<string, string>>;
}

export async function startProduct(
  bench: Bench,
  database: BenchDatabase,
  env: Record<string, string> = {},
): Promise<Product> {
  const port = freePort();
  const origin = `http://127.0.0.1:${port}`;
  const command = [Deno.execPath(), "run", "-A", ...V8_FLAGS, bench.entry("main"), "--demo"];
  const running = await startProcess(command, port, { ...database.env, COUNTERSIGN_ORIGIN: origin, ...env });
  return {
    ...running,
    async signIn(login) {
      const body = JSON.stringify({ email: `${login}@demo.example`, password: PASSWORD });
      const response = await fetch(`${origin}/api/v1/session`, { method: "POST", headers: { origin }, body });
      return { origin, cookie: response.headers.get("set-cookie")!.split(";")[0]! };
    },
  };
}

/** Runs a `cli` command to its end. It throws if the command fails. */
export async function runCli(
  bench: Bench,
  database: Pick<BenchDatabase, "env">,
  argv: string[],
): Promise<{ out: string; seconds: number; peakMegabytes: number }> {
  const start = performance.now();
  const args = ["run", "-A", bench.entry("cli"), ...argv];
  const child = new Deno.Command(Deno.execPath(), { args, env: database.env, stdout: "piped" }).spawn();
  let peak = 0;
  const watch = setInterval(
    () => Promise.try(() => peak = Math.max(peak, megabytes(child.pid, "VmHWM"))).catch(() => {}),
    50,
  );
  const { success, stdout } = await child.output();
  clearInterval(watch);
  const out = new TextDecoder().decode(stdout);
  if (!success) throw new Error(`cli ${argv.join(" ")} failed. ${out}`);
  return { out, seconds: (performance.now() - start) / 1000, peakMegabytes: peak };
}
