import * as z from "zod";
import { idSchema } from "@/kernel/ids.ts";
import { LIMITS } from "@/kernel/limits.ts";
import { refuse } from "@/kernel/result.ts";
import { action } from "@/kernel/templates.ts";
import type { UseCase } from "@/kernel/use_case.ts";
import type { OperationsStore } from "./ports.ts";

/** Makes one parked message due again, or with no id a batch of the oldest. Gives their ids. */
export function retryParked(store: OperationsStore): UseCase<string[]> {
  return action({
    action: "outbox.retry",
    permission: "instance.manage",
    input: z.strictObject({ message_id: idSchema.optional() }),
    async execute(work, { message_id }) {
      const messages = await store.unpark(work.db, message_id, LIMITS.sweep_batch, work.now);
      if (messages.length) work.note({ details: { messages } });
      else if (message_id) return refuse("message_not_parked");
      else work.unchanged();
      return messages;
    },
  });
}
