import type { ParseArgsOptionsConfig } from "node:util";
import type { Result } from "@/kernel/result.ts";
import type { Call } from "@/kernel/use_case.ts";
import { SYSTEM_IDENTITIES } from "@/subsystems/internal_identity/mod.ts";
import { callAs, type System } from "./system.ts";
import type { Terminal } from "./terminal.ts";

export interface Invocation {
  system: System;
  terminal: Terminal;
  /** As many as the command declares. */
  args: string[];
  options: Record<string, string | boolean | (string | boolean)[] | undefined>;
}

/** `text` is printed for people, and `json` with `--json`. */
export interface Report {
  text: string;
  json: unknown;
  failed?: boolean;
}

export interface Command {
  /** The words that select it, such as "staff suspend". */
  name: string;
  summary: string;
  /** Placeholders such as `EMAIL`. One in brackets is optional. */
  args?: readonly string[];
  options?: Record<string, ParseArgsOptionsConfig[string] & { help: string }>;
  /** Whether it may run under a secret that did not seal the audit chain. */
  anySecret?: boolean;
  /** Gives null if it has written its own output, as an export does. */
  run?(invocation: Invocation): Promise<Result<Report | null>>;
  /** Tried first, with no database open. Gives undefined if this invocation needs one after all. */
  runAlone?(invocation: Omit<Invocation, "system">): Promise<Result<Report> | undefined>;
  /** Answers in place of `run` when the settings are bad or the system cannot be opened. */
  unopened?(error: unknown): Promise<Report>;
}

export function commandLineCall(system: System): Promise<Call> {
  return callAs(system, SYSTEM_IDENTITIES.cli, "cli");
}
