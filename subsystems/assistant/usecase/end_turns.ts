import * as z from "zod";
import { idSchema } from "@/kernel/ids.ts";
import { LIMITS } from "@/kernel/limits.ts";
import type { Db, Runtime } from "@/kernel/ports.ts";
import { type Reason, reason } from "@/kernel/result.ts";
import { action } from "@/kernel/templates.ts";
import type { Instant } from "@/kernel/time.ts";
import type { UseCase } from "@/kernel/use_case.ts";
import { supportStores } from "@/subsystems/support/mod.ts";
import { turnEnd, type TurnEvent } from "../model/events.ts";
import type { Stores, Turn } from "./ports.ts";
import { lockQueue } from "./start_turn.ts";

/** Stops the running turn and those that wait. What a tool has already prepared stays, unconfirmed. */
export function cancelTurns(stores: Stores): UseCase<void> {
  return action({
    action: "case.cancel_turn",
    permission: "cases.work",
    input: z.strictObject({ case_id: idSchema }),
    lock: (scope, { case_id }) => lockQueue(stores, scope, case_id),
    async execute(work, { case_id }, { unfinished }) {
      if (unfinished.length === 0) return work.unchanged();
      await end(stores, work.db, unfinished, reason("turn_canceled"), work.now);
      work.signal(`case:${case_id}`);
      work.signal(`turns:${case_id}`);
    },
  });
}

/** Ends those of a case's turns that `which` picks. It needs no caller's rights, as it gives and reveals nothing. */
export async function endTurns(
  stores: Stores,
  runtime: Runtime,
  caseId: string,
  why: Reason,
  which: (turn: Turn) => boolean,
): Promise<void> {
  await runtime.transaction(async (db) => {
    await supportStores.cases.lock(db, caseId);
    await end(stores, db, (await stores.turns.unfinished(db, caseId)).filter(which), why, runtime.clock());
  });
  runtime.live.signal(`case:${caseId}`);
  runtime.live.signal(`turns:${caseId}`);
}

export function endOverdueIn(stores: Stores, runtime: Runtime, caseId: string): Promise<void> {
  const overdue = ({ held_until }: Turn): boolean => held_until <= runtime.clock();
  return endTurns(stores, runtime, caseId, reason("turn_interrupted"), overdue);
}

/** Ends turns whose instance died. Gives the number of cases that had one. */
export async function endOverdue(stores: Stores, runtime: Runtime): Promise<number> {
  const caseIds = await stores.turns.casesWithOverdue(runtime.db, runtime.clock(), LIMITS.sweep_batch);
  for (const caseId of caseIds) await endOverdueIn(stores, runtime, caseId);
  return caseIds.length;
}

/** A message that was still waiting joins the log now, so none that was accepted is lost. */
async function end(stores: Stores, db: Db, turns: Turn[], why: Reason, now: Instant): Promise<void> {
  if (turns.length === 0) return;
  const events = turns.flatMap(({ id, author_id, text }): TurnEvent[] => [
    ...text === null ? [] : [{ type: "message" as const, turn: id, id, actor: author_id, text }],
    turnEnd(id, why),
  ]);
  await Promise.all([
    ...turns.map((turn) => stores.turns.setState(db, turn, "ended", [])),
    supportStores.events.append(db, turns[0]!.case_id, events, now),
  ]);
}
