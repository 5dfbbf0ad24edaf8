import * as z from "zod";
import { LIMITS } from "@/kernel/limits.ts";
import { oncePer } from "@/kernel/once_per.ts";
import type { ReasonCode } from "@/kernel/reasons/mod.ts";
import { type Reason, reason, Refusal, refuse, type Result } from "@/kernel/result.ts";
import { DAY, type Instant, MINUTE } from "@/kernel/time.ts";
import { GRAINS, type Metric, type MetricCatalogue } from "./catalogue.ts";

/** How late a point may arrive. Retention is never shorter, so a dropped week cannot be filled again. */
export const LATEST_DAYS = 30;
const CLOCK_SKEW = 2 * MINUTE;
/** Later instants cannot be written with a four-digit year. */
const END_OF_TIME = Date.UTC(10_000, 0);
const MOST_PROBLEMS_SHOWN = 10;

/** The library's own message would quote the field's name. */
function withOnly(fields: string): { error(issue: { code: string }): string | undefined } {
  return {
    error: ({ code }) =>
      code === "unrecognized_keys" ? `an unknown field; expected only ${fields}` : undefined,
  };
}

const pointSchema = z.strictObject({
  metric: z.string(),
  mailbox_id: z.string().optional(),
  period: z.string().meta({ format: "date-time" }),
  dimension: z.string().optional(),
  value: z.union([z.number(), z.string()], "expected a number, an instant or a member of the metric's list"),
}, withOnly("metric, mailbox_id, period, dimension and value"));

const { $schema: _, ...pointDescription } = z.toJSONSchema(pointSchema);

/** The points are left to `checkPoints`, which counts them first and stops after a few problems. */
export const payloadSchema = z.strictObject({
  points: z.array(z.unknown().meta(pointDescription)).meta({ maxItems: LIMITS.metrics_points }),
}, withOnly("points"));

const instantSchema = z.iso.datetime({ offset: true });

/** These two run for every point, and compiling them takes a fifth off a push. It waits for the first, to spare a start. */
const compiled = oncePer(z.compile) as typeof z.compile;

/** A point as it is stored. Each of its strings is the centre's own; none is the one that was sent. */
export interface Point {
  metric: string;
  mailbox_id: string;
  dimension: string;
  /** In milliseconds since 1970, as is the value of an instant. */
  period: number;
  value: number | null;
  choice: string | null;
}

type Problem = [code: ReasonCode, field: string, cause: string];

const EXPECTED: Record<Metric["type"], string> = {
  count: "a whole number from 0",
  ratio: "a number from 0 to 1",
  instant: "an RFC 3339 instant",
  choice: "one of",
};

/** Gives every point or none. A refusal names positions and causes, and repeats nothing that was sent. */
export function checkPoints(
  { metrics }: MetricCatalogue,
  mailboxIds: readonly string[],
  given: readonly unknown[],
  now: Instant,
): Result<Point[]> {
  if (given.length > LIMITS.metrics_points) {
    return refuse("too_many_points", `A payload may hold at most ${LIMITS.metrics_points} points.`);
  }
  const mailboxes = new Map(mailboxIds.map((id) => [id, id]));
  // Neighbours mostly share their period.
  let last = { text: "", period: NaN };
  const at = Date.parse(now);
  const pointParser = compiled(pointSchema);

  function check(candidate: unknown): Point | Problem {
    const { data: sent, error } = pointParser.safeParse(candidate);
    if (error) return ["malformed_point", error.issues[0]!.path.join("."), error.issues[0]!.message];
    const metric = metrics.get(sent.metric);
    if (!metric) return ["unknown_metric", "metric", "not in the metric catalogue"];

    const mailbox_id = sent.mailbox_id === undefined ? "" : mailboxes.get(sent.mailbox_id);
    if (metric.level === "tenant" ? mailbox_id !== "" : !mailbox_id) {
      const expected = metric.level === "tenant" ? "none" : "one of this tenant's mailboxes";
      return ["wrong_mailbox", "mailbox_id", `expected ${expected}`];
    }
    const dimension = metric.dimensions?.find((member) => member === sent.dimension);
    if (metric.dimensions ? !dimension : sent.dimension !== undefined) {
      const expected = metric.dimensions ? `one of ${metric.dimensions.join(", ")}` : "none";
      return ["wrong_dimension", "dimension", `expected ${expected}`];
    }
    if (sent.period !== last.text) last = { text: sent.period, period: millisecondsOf(sent.period) };
    const { period } = last;
    const impossible = whyImpossible(metric, period, at);
    if (impossible) return ["impossible_period", "period", impossible];

    const choice = metric.choices?.find((member) => member === sent.value) ?? null;
    const value = choice === null ? numberOf(metric, sent.value) : null;
    if (Number.isNaN(value)) {
      return [
        "wrong_value",
        "value",
        `expected ${EXPECTED[metric.type]} ${metric.choices?.join(", ") ?? ""}`.trim(),
      ];
    }
    return { metric: metric.key, mailbox_id: mailbox_id!, dimension: dimension ?? "", period, value, choice };
  }

  const points: Point[] = [];
  const problems: Reason[] = [];
  for (let position = 0; position < given.length && problems.length < MOST_PROBLEMS_SHOWN; position++) {
    const checked = check(given[position]);
    if (!Array.isArray(checked)) points.push(checked);
    else problems.push(reasonAt(position, checked));
  }
  return problems.length ? new Refusal("invalid", problems) : points;
}

function reasonAt(position: number, [code, field, cause]: Problem): Reason {
  return reason(code, `points.${position}${field && "."}${field}: ${cause}.`);
}

function millisecondsOf(text: unknown): number {
  const at = compiled(instantSchema).safeParse(text).success ? Date.parse(text as string) : NaN;
  return at >= 0 && at < END_OF_TIME ? at : NaN;
}

/** NaN if the value is not of the metric's type. */
function numberOf({ type }: Metric, value: number | string): number {
  if (type === "instant") return millisecondsOf(value);
  if (typeof value !== "number" || value < 0) return NaN;
  return (type === "count" && Number.isSafeInteger(value)) || (type === "ratio" && value <= 1) ? value : NaN;
}

function whyImpossible({ grain }: Metric, period: number, now: number): string | undefined {
  if (Number.isNaN(period)) return "expected an RFC 3339 instant";
  if (period % GRAINS[grain] !== 0) {
    return `expected the start of ${grain === "1h" ? "an hour" : "a 5-minute period"}`;
  }
  if (period < now - LATEST_DAYS * DAY) return `more than ${LATEST_DAYS} days ago`;
  // The first value stands, so a total sent early would keep the true one out.
  if (grain === "1h" && period + GRAINS[grain] > now) return "the hour has not ended";
  return period > now + CLOCK_SKEW ? "in the future" : undefined;
}
