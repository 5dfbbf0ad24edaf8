import { Buffer } from "node:buffer";
import { fileURLToPath } from "node:url";
import { alternate, type Bench, median, milliseconds } from "./suite.ts";

export interface LoadRequest {
  path: string;
  headers?: Record<string, string>;
  /** Unless given, POST with a body and GET without. */
  method?: string;
  body?: string;
}

export interface Target {
  url: string;
  requests: LoadRequest[];
  peakMegabytes?(): number;
}

/** Latencies are in milliseconds. */
export interface LoadResult {
  answered: number;
  rate: number;
  p50: number;
  p99: number;
  failed: number;
}

const ROUNDS = 5;

let runs = 0;

export function wire(host: string, { path, headers, method, body }: LoadRequest): string {
  const content = body === undefined
    ? {}
    : { "content-type": "application/json", "content-length": Buffer.byteLength(body) };
  const lines = Object.entries({ host, ...content, ...headers }).map(([name, value]) =>
    `${name}: ${value}\r\n`
  );
  return `${method ?? (body === undefined ? "GET" : "POST")} ${path} HTTP/1.1\r\n${lines.join("")}\r\n${
    body ?? ""
  }`;
}

/** Sends the target's requests in random order with `wrk`. It throws if any answer is an error. */
export async function load(
  { url, requests }: Target,
  seconds: number,
  connections = 64,
): Promise<LoadResult> {
  const file = await Deno.makeTempFile();
  try {
    const { host } = new URL(url);
    await Deno.writeTextFile(file, requests.map((request) => wire(host, request)).join("\0"));
    const script = fileURLToPath(new URL("load.lua", import.meta.url));
    const args = [
      "-t1",
      `-c${connections}`,
      `-d${seconds}s`,
      "--timeout=30s",
      "-s",
      script,
      url,
      "--",
      file,
      `${++runs}`,
    ];
    const { stdout } = await new Deno.Command("wrk", { args, stderr: "inherit" }).output();
    const result: LoadResult = JSON.parse(new TextDecoder().decode(stdout).trim().split("\n").at(-1)!);
    if (result.failed) throw new Error(`${result.failed} of ${result.answered} requests to ${url} failed.`);
    return result;
  } finally {
    await Deno.remove(file);
  }
}

/**
 * Warms each target up, alternates them, and reports medians. The ratio is the first target's rate over each one's.
 * It gives every run, the warm-up first.
 */
export async function compareLoads<Name extends string>(
  bench: Bench,
  title: string,
  targets: Record<Name, Target>,
): Promise<Record<Name, LoadResult[]>> {
  const entries = Object.entries<Target>(targets);
  const contendersFor = (seconds: number): Record<string, () => Promise<LoadResult>> =>
    Object.fromEntries(entries.map(([name, target]) => [name, () => load(target, seconds)]));
  const warmUps = await alternate(contendersFor(2 * bench.seconds), 1);
  const samples = await alternate(contendersFor(bench.seconds), ROUNDS);
  const measured = (name: string, figure: keyof LoadResult): number =>
    median(samples[name]!.map((one) => one[figure]));
  bench.report(
    title,
    entries.map(([name, target]) => ({
      server: name,
      "requests/s": Math.round(measured(name, "rate")),
      "p50 ms": measured(name, "p50"),
      "p99 ms": measured(name, "p99"),
      "peak MB": target.peakMegabytes?.() ?? "",
      ratio: measured(entries[0]![0], "rate") / measured(name, "rate"),
    })),
  );
  const everyRun = entries.map(([name]) => [name, [...warmUps[name]!, ...samples[name]!]]);
  return Object.fromEntries(everyRun);
}

const PACE_MS = 10;

/**
 * Sends the target 100 requests a second while `work` runs, without waiting for their answers, and gives their times in
 * milliseconds. It throws if any answer is an error.
 */
export async function pacedDuring<Result>(
  { url, requests }: Target,
  work: () => Promise<Result>,
): Promise<{ result: Result; times: number[] }> {
  let failed = 0;
  const timed = ({ path, headers }: LoadRequest): Promise<number> =>
    milliseconds(async () => {
      const answered = fetch(url + path, { headers }).then((answer) => answer.bytes().then(() => answer.ok));
      if (!await answered.catch(() => false)) failed++;
    });
  // Opens the connections that staff would already hold.
  await Promise.all(requests.slice(0, 32).map(timed));
  const sent: Promise<number>[] = [];
  const timer = setInterval(() => sent.push(timed(requests[sent.length % requests.length]!)), PACE_MS);
  const result = await work().finally(() => clearInterval(timer));
  const times = await Promise.all(sent);
  if (failed) throw new Error(`${failed} of ${sent.length} paced requests to ${url} failed.`);
  return { result, times };
}
