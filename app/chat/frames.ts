import * as z from "zod";
import { LIMITS } from "@/kernel/limits.ts";
import { type Refusal, refuse, type Result } from "@/kernel/result.ts";
import type { FrameRefusal } from "@/subsystems/assistant/mod.ts";

/** Whatever else a frame holds, such as a history or a tool's result, is dropped here. */
const frameSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("message"), id: z.string().max(64), text: z.string() }),
  z.object({ type: z.literal("cancel") }),
]);

export type Frame = z.infer<typeof frameSchema>;

export function readFrame(data: unknown): Result<Frame> {
  if (typeof data !== "string") return refuse("malformed_frame");
  if (data.length > LIMITS.body_bytes) return refuse("message_too_large");
  try {
    return frameSchema.parse(JSON.parse(data));
  } catch {
    return refuse("malformed_frame");
  }
}

export function refusalFrame(refusal: Refusal, id?: string): FrameRefusal {
  return { type: "refusal", id, code: refusal.reasons[0]!.code, message: refusal.message };
}
