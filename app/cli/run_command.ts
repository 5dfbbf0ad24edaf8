import { parseArgs } from "node:util";
import { contentsOf } from "@/adapters/database/contents.ts";
import { Refusal, refuse, type Result } from "@/kernel/result.ts";
import { AREAS } from "../areas/mod.ts";
import type { Command, Invocation, Report } from "../command.ts";
import { doctorCommands } from "../doctor/commands.ts";
import { messageOf } from "../error_message.ts";
import { assertChainSecret } from "../evidence/chain_secret.ts";
import { backupCommands } from "../operations/backup_commands.ts";
import { CLI } from "./command_name.ts";
import { instanceCommands } from "./instance_commands.ts";
import { aligned } from "./listing.ts";
import type { System } from "../system.ts";
import type { Terminal } from "../terminal.ts";

const COMMON_OPTIONS = {
  json: { type: "boolean", help: "Print the result as JSON" },
  demo: { type: "boolean", help: "Work on the demo's database" },
  help: { type: "boolean", help: "Print this help" },
} as const;

const COMMANDS: readonly Command[] = [
  ...instanceCommands,
  ...doctorCommands,
  ...backupCommands,
  ...AREAS.flatMap((area) => area.commands ?? []),
];

/** Gives the exit code: 1 for a failure, 2 for a command that was not understood. */
export async function runCommand(
  argv: string[],
  terminal: Terminal,
  open: () => Promise<System>,
): Promise<number> {
  const understood = await understand(argv, terminal);
  if (typeof understood === "number") return understood;
  const { command, ...invocation } = understood;
  let result: Report | Refusal | null;
  try {
    result = await command.runAlone?.({ ...invocation, terminal }) ?? await open().then(
      (system) => runOpened(command, { ...invocation, terminal, system }),
      (error) => command.unopened?.(error) ?? Promise.reject(error),
    );
  } catch (error) {
    result = new Refusal("fault", [{ code: "failed", message: messageOf(error) }]);
  }
  if (result === null) return 0;
  if (result instanceof Refusal) {
    const { reasons } = result;
    if (invocation.options.json) {
      await terminal.out(`${JSON.stringify({ code: reasons[0]?.code, reasons })}\n`);
    } else await terminal.err(`${reasons.map(({ message }) => message).join("\n")}\n`);
    return 1;
  }
  await terminal.out(`${invocation.options.json ? JSON.stringify(result.json) : result.text}\n`);
  return result.failed ? 1 : 0;
}

async function runOpened(command: Command, invocation: Invocation): Promise<Result<Report | null>> {
  const { system, options } = invocation;
  if (options.demo && await contentsOf(system.runtime.db) === "real") {
    return refuse("invalid_input", "--demo was given, but DATABASE_URL names a database that is not a demo.");
  }
  if (!command.anySecret) await assertChainSecret(system);
  return command.run!(invocation);
}

/** Prints help or a usage error, and then gives the exit code in place of a command. It needs no database. */
async function understand(
  argv: string[],
  terminal: Terminal,
): Promise<number | { command: Command } & Pick<Invocation, "args" | "options">> {
  const isCommon = (word: string): boolean =>
    word.startsWith("--") && Object.hasOwn(COMMON_OPTIONS, word.slice(2));
  const words = argv.filter((word) => !isCommon(word));
  const command = COMMANDS.find(({ name }) => name.split(" ").every((word, index) => word === words[index]));
  if (!command) {
    const family = COMMANDS.filter(({ name }) => name.split(" ")[0] === words[0]);
    const asked = words.length === 0 || (argv.includes("--help") && family.length > 0);
    await (asked ? terminal.out : terminal.err)(overview(family.length ? family : COMMANDS));
    return asked ? 0 : 2;
  }
  if (argv.includes("--help")) return terminal.out(help(command)).then(() => 0);
  try {
    const { positionals, values } = parseArgs({
      args: argv,
      options: { ...command.options, ...COMMON_OPTIONS },
      allowPositionals: true,
    });
    const args = positionals.slice(command.name.split(" ").length);
    const declared = command.args ?? [];
    if (args.length > declared.length) throw new Error("There are too many arguments.");
    const missing = declared[args.length];
    if (missing && !missing.startsWith("[")) throw new Error(`${missing} is missing.`);
    return { command, args, options: values };
  } catch (error) {
    await terminal.err(`${messageOf(error)}\n\n${help(command)}`);
    return 2;
  }
}

function usage({ name, args = [] }: Command): string {
  return [name, ...args].join(" ");
}

function columns(rows: [string, string][]): string {
  return `${aligned(rows.map((row) => ["", ...row]))}\n`;
}

function overview(commands: readonly Command[]): string {
  const rows = commands.map((command): [string, string] => [usage(command), command.summary]);
  return `Usage: ${CLI} COMMAND [--json] [--help]\n\n${columns(rows)}`;
}

function help(command: Command): string {
  const rows = Object.entries({ ...command.options, ...COMMON_OPTIONS })
    .map((
      [name, { type, help }],
    ): [string, string] => [`--${name}${type === "boolean" ? "" : " VALUE"}`, help]);
  return `Usage: ${CLI} ${usage(command)}\n\n${command.summary}\n\n${columns(rows)}`;
}
