import * as z from "zod";
import { refuse, type Result } from "@/kernel/result.ts";
import { DAY, dayOf, type Instant, millisecondsBetween, plus } from "@/kernel/time.ts";

const USUAL_DAYS = 30;
const MOST_DAYS = 366;

const daySchema = z.iso.date().regex(/^2/, "expected a date from the year 2000 on");

export const rangeFields = { from: daySchema.optional(), to: daySchema.optional() };

/** Whole UTC days, `from` and `to` both included. `start` and `end` are the same as instants, the end excluded. */
export interface Range {
  from: string;
  to: string;
  start: Instant;
  end: Instant;
}

function midnight(day: string, daysLater = 0): Instant {
  return plus(`${day}T00:00:00.000Z`, daysLater * DAY);
}

/** Unless given, it is the 30 days that end today or, looking ahead, that start today. */
export function rangeOf(given: { from?: string; to?: string }, now: Instant, ahead: boolean): Result<Range> {
  const from = given.from ?? dayOf(ahead ? now : midnight(given.to ?? dayOf(now), 1 - USUAL_DAYS));
  const to = given.to ?? dayOf(ahead ? midnight(from, USUAL_DAYS - 1) : now);
  const range = { from, to, start: midnight(from), end: midnight(to, 1) };
  const days = millisecondsBetween(range.start, range.end) / DAY;
  if (days < 1) return refuse("invalid_input", "The last day is before the first.");
  return days > MOST_DAYS ? refuse("invalid_input", `A report covers at most ${MOST_DAYS} days.`) : range;
}

export function daysOf({ start, end }: Range): string[] {
  const length = millisecondsBetween(start, end) / DAY;
  return Array.from({ length }, (_, index) => dayOf(plus(start, index * DAY)));
}
