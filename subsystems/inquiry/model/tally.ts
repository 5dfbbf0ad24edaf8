import * as z from "zod";
import type { Outcome } from "@/kernel/decision.ts";
import { outcomeSchema } from "./entry.ts";

const EXAMPLES_PER_POLICY = 3;

export const flipsSchema = z.array(z.object({ from: outcomeSchema, to: outcomeSchema, count: z.int() }));
export type Flips = z.infer<typeof flipsSchema>;

/** Counts flips by direction, and keeps the newest few as examples. Its size does not grow with their number. */
export class Tally {
  count = 0;
  readonly flips: Flips = [];
  readonly examples: { sequence: number; to: Outcome }[] = [];

  add(sequence: number, from: Outcome, to: Outcome): void {
    this.count++;
    const flip = this.flips.find((one) => one.from === from && one.to === to);
    if (flip) flip.count++;
    else this.flips.push({ from, to, count: 1 });
    if (this.examples.unshift({ sequence, to }) > EXAMPLES_PER_POLICY) this.examples.pop();
  }
}
