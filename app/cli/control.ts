import { rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import * as z from "zod";
import { isDisconnection, listenOnSocket, makeSocketFolder } from "@/adapters/unix_socket.ts";
import { processTerminal, type Terminal, textWriter } from "../terminal.ts";

/** The client sends one line of JSON, the command. The server answers with lines of output, then the exit code. */
const Command = z.object({ argv: z.array(z.string()), cwd: z.string(), interactive: z.boolean() });
type Answer = { stream: "out" | "err"; text: string } | { exit: number };

export type RunCommand = (argv: string[], terminal: Terminal) => Promise<number>;

/**
 * Runs commands for `forwardToServer`. The socket is in a folder that only its owner can enter, which is the
 * whole of the access control. The caller holds the embedded database, so any socket found there is stale.
 * Closing cuts off the commands that are running, and does not wait for them.
 */
export async function serveControl(dataDir: string, run: RunCommand): Promise<{ close(): Promise<void> }> {
  const folder = resolve(dataDir, "control");
  await rm(folder, { recursive: true, force: true });
  await Deno.mkdir(folder, { recursive: true, mode: 0o700 });
  const cutOffs = new Set<() => void>();
  const stop = await throughShortPath(folder, (path) =>
    listenOnSocket(path, (connection) => {
      const cutOff = Promise.withResolvers<void>();
      cutOffs.add(cutOff.resolve);
      return Promise.race([answer(connection, run), cutOff.promise])
        .finally(() => cutOffs.delete(cutOff.resolve));
    }));

  async function close(): Promise<void> {
    const stopped = stop();
    for (const cutOff of cutOffs) cutOff();
    await stopped;
    await rm(folder, { recursive: true, force: true });
  }
  let closing: Promise<void> | undefined;
  return { close: () => closing ??= close() };
}

/** Runs a command in the server that holds `dataDir`. Gives its exit code, or null if no server is running. */
export async function forwardToServer(
  dataDir: string,
  argv: string[],
  terminal: Terminal = processTerminal(),
): Promise<number | null> {
  using connection = await connect(dataDir);
  if (!connection) return null;
  try {
    const command = { argv, cwd: terminal.cwd, interactive: terminal.interactive };
    await textWriter(connection)(JSON.stringify(command) + "\n");
  } catch (error) {
    if (!isDisconnection(error)) throw error;
  }
  for await (const line of lines(connection)) {
    const reply: Answer = JSON.parse(line);
    if ("exit" in reply) return reply.exit;
    await terminal[reply.stream](reply.text);
  }
  await terminal.err("The server stopped before the command finished.\n");
  return 1;
}

async function answer(connection: Deno.Conn, run: RunCommand): Promise<void> {
  const request = await lines(connection).next();
  if (request.done) return;
  const write = textWriter(connection);
  function send(reply: Answer): Promise<void> {
    const sent = write(JSON.stringify(reply) + "\n");
    // A write that the command does not await must not end the server when the client has gone.
    sent.catch(() => {});
    return sent;
  }
  const out = (text: string): Promise<void> => send({ stream: "out", text });
  const err = (text: string): Promise<void> => send({ stream: "err", text });
  let exit = 1;
  try {
    const { argv, cwd, interactive } = Command.parse(JSON.parse(request.value));
    exit = await run(argv, { cwd, interactive, out, err });
  } catch (error) {
    await err(`${error instanceof Error ? error.message : error}\n`);
  }
  await send({ exit });
}

async function connect(dataDir: string): Promise<Deno.Conn | null> {
  try {
    const folder = resolve(dataDir, "control");
    return await throughShortPath(folder, (path) => Deno.connect({ transport: "unix", path }));
  } catch (cause) {
    if (cause instanceof Deno.errors.NotFound || cause instanceof Deno.errors.ConnectionRefused) return null;
    if (!(cause instanceof Deno.errors.PermissionDenied)) throw cause;
    throw new Error(`Only the owner of ${resolve(dataDir)} can run commands on it.`, { cause });
  }
}

/** A data folder's path may be too long for a socket's, so the socket is reached through a passing link. */
async function throughShortPath<T>(folder: string, open: (path: string) => T | Promise<T>): Promise<T> {
  const links = await makeSocketFolder();
  try {
    await Deno.symlink(folder, join(links.path, "link"));
    return await open(join(links.path, "link", "socket"));
  } finally {
    await links.remove();
  }
}

/** Whole lines until the other end goes, read no faster than they are taken. */
async function* lines(connection: Deno.Conn): AsyncGenerator<string, void> {
  const decoder = new TextDecoder();
  const bytes = new Uint8Array(64 * 1024);
  let partial = "";
  try {
    for (let count = await connection.read(bytes); count !== null; count = await connection.read(bytes)) {
      const pieces = decoder.decode(bytes.subarray(0, count), { stream: true }).split("\n");
      pieces[0] = partial + pieces[0];
      partial = pieces.pop() ?? "";
      yield* pieces;
    }
  } catch (error) {
    if (!isDisconnection(error)) throw error;
  }
}
