import * as z from "zod";
import { idSchema } from "@/kernel/ids.ts";
import { afterSchema, pageFields } from "@/kernel/paging.ts";
import { DAY, type Instant, plus } from "@/kernel/time.ts";
import { outcomeSchema } from "./entry.ts";

/** A day, or a time. Without a zone it is in UTC. */
export const momentSchema = z.union(
  [z.iso.date(), z.iso.datetime({ local: true, offset: true })],
  "expected a date such as 2027-01-31, or a time such as 2027-01-31T14:00:00Z",
).refine((moment) => /^(19|[2-8]\d)/.test(moment), "the year is out of range");

export function startOf(moment: string): Instant {
  return new Date(/T[\d:.]+$/.test(moment) ? `${moment}Z` : moment).toISOString();
}

/** A day lasts through its end. */
export function endOf(moment: string): Instant {
  return moment.includes("T") ? startOf(moment) : plus(startOf(moment), DAY);
}

const SEQUENCE = /^\d{1,15}$/;

export const sequenceSchema: z.ZodString = z.string().regex(SEQUENCE, "expected a record's number");

const typed = z.string().trim().min(1).max(320);

export const searchSchema = z.strictObject({
  /** A name, an external id or an id. */
  account: typed.optional(),
  /** The email of a member of staff or a customer's person, or any actor's id. */
  person: typed.optional(),
  /** A number or an id. */
  case: typed.optional(),
  change: idSchema.trim().optional(),
  action: typed.optional(),
  outcome: outcomeSchema.optional(),
  reason: typed.optional(),
  from: momentSchema.optional(),
  to: momentSchema.optional(),
  hide_reads: z.boolean().optional().describe("Leave out the allowed reads that only showed something."),
  ...pageFields,
  after: afterSchema(SEQUENCE),
});
export type Search = z.infer<typeof searchSchema>;
