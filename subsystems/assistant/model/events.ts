import * as z from "zod";
import { type Reason, reasonSchema } from "@/kernel/result.ts";
import type { Instant } from "@/kernel/time.ts";
import type { CaseHappening } from "@/subsystems/support/mod.ts";
import { type Finding, viewSchema } from "./view.ts";

/** A turn's events as they are stored. `turn` is the id of its message. None holds an account's name. */
export type TurnEvent =
  & { turn: string }
  & (
    | { type: "message"; id: string; actor: string; text: string }
    | { type: "tool_result"; tool: string; ok: boolean; account_ids: string[] } & Finding
    | { type: "reply"; text: string; account_ids: string[] }
    | { type: "turn_end"; status: "completed" | "canceled" | "failed"; reason: Reason | null }
  );

type Happened = { type: "case_event"; actor: string } & CaseHappening;
type Numbered = { sequence: number; at: Instant };

/** `about` lists the accounts that a reader must be allowed to read. */
export type StoredEvent = (TurnEvent | Happened) & Numbered & { about: string[] };

const accountSchema = z.object({ id: z.string(), external_id: z.string(), name: z.string() });
export type NamedAccount = z.infer<typeof accountSchema>;

const numbered = { sequence: z.int(), at: z.iso.datetime() };
const inTurn = { ...numbered, turn: z.string() };

const shownSchema = z.discriminatedUnion("type", [
  z.object({ ...inTurn, type: z.literal("message"), id: z.string(), actor: z.string(), text: z.string() }),
  z.object({
    ...inTurn,
    type: z.literal("tool_result"),
    tool: z.string(),
    ok: z.boolean(),
    result: z.record(z.string(), z.unknown()),
    view: viewSchema,
    accounts: z.array(accountSchema),
    change_id: z.string().optional(),
  }),
  z.object({
    ...inTurn,
    type: z.literal("reply"),
    /** The model's words, with accounts as bracketed ids. */
    text: z.string(),
    /** The same words for the screen: an account appears only if this turn's tool results hold its id. */
    parts: z.array(z.union([z.string(), accountSchema])),
  }),
  z.object({
    ...inTurn,
    type: z.literal("turn_end"),
    status: z.enum(["completed", "canceled", "failed"]),
    reason: reasonSchema.nullable(),
  }),
  z.object({ ...numbered, type: z.literal("withheld") }),
]);

/** An event as one reader may see it today. */
export type ChatEvent = z.infer<typeof shownSchema> | (Happened & Numbered);

export interface Transcript {
  events: ChatEvent[];
  /** Whether later events exist. */
  more: boolean;
}

export const transcriptSchema = z.object({
  events: z.array(z.union([
    shownSchema,
    z.looseObject({ ...numbered, type: z.literal("case_event"), actor: z.string(), event: z.string() }),
  ])),
  more: z.boolean(),
}) as unknown as z.ZodType<Transcript>;

/** What a socket sends when it refuses a frame. It has no sequence, and is not stored. */
export interface FrameRefusal extends Reason {
  type: "refusal";
  /** The refused message's id, if it had one. */
  id?: string;
}

export function turnEnd(turn: string, reason: Reason | null): TurnEvent {
  const status = !reason ? "completed" : reason.code === "turn_canceled" ? "canceled" : "failed";
  return { type: "turn_end", turn, status, reason };
}
