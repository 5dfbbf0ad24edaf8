/** What hourly totals come to, for one mailbox or a whole tenant. */
import type { Config } from "@/kernel/config.ts";
import { HOUR, type Instant } from "@/kernel/time.ts";
import { type MetricCatalogue, metricCatalogueOf } from "./catalogue.ts";

/** The last 24 hours, and the seven days before them, against which they are judged. */
export const DAYS_JUDGED = 8;
/** A poll gap counts as current for this many hours. */
export const GAP_HOURS = 3;

/** One mailbox's totals for 24 hours. Day 0 is the latest. A total is null where nothing was reported. */
export interface DayTotals {
  tenant_id: string;
  mailbox_id: string;
  day: number;
  volume: number | null;
  corrections: number | null;
  poll_gaps: number | null;
  current_gaps: number | null;
  /** Each hour's rate counts once for each email of that hour, and at least once. */
  weighted_rate: number | null;
  weight: number | null;
  /** How many points were added up. */
  points: number;
}

export interface Figures {
  /** These four are of the last 24 hours. */
  volume: number | null;
  corrections: number | null;
  poll_gaps: number | null;
  correction_rate: number | null;
  current_gaps: number;
  /** Over the seven days before. */
  usual_correction_rate: number | null;
  rising: boolean;
  /** Oldest first. */
  daily_correction_rate: (number | null)[];
}

/** A rise must be this large, both ways, and rest on this many emails on either side. */
const RISE = { times: 1.5, points: 0.03, emails: 20 };

/** Totals exist only for hours that have ended, so days are counted back from the start of this one. */
export function startOfHour(now: Instant): Instant {
  return new Date(Math.floor(Date.parse(now) / HOUR) * HOUR).toISOString();
}

/** What figures are made for. `basis` changes whenever either of the others does. */
export interface Occasion {
  roles: MetricCatalogue["roles"];
  until: Instant;
  basis: string;
}

export function occasionAt(config: Config, now: Instant): Occasion {
  const until = startOfHour(now);
  return { roles: metricCatalogueOf(config).roles, until, basis: `${until} ${config.version}` };
}

export function figuresOf(totals: readonly DayTotals[]): Figures {
  const days = Array.from({ length: DAYS_JUDGED }, (_, day) => totals.filter((total) => total.day === day));
  const latest = days[0]!;
  const before = days.slice(1).flat();
  const [rate, usual] = [rateOf(latest), rateOf(before)];
  const enough = [latest, before].every((part) => (sum(part, "weight") ?? 0) >= RISE.emails);
  return {
    volume: sum(latest, "volume"),
    corrections: sum(latest, "corrections"),
    poll_gaps: sum(latest, "poll_gaps"),
    correction_rate: rate,
    current_gaps: sum(latest, "current_gaps") ?? 0,
    usual_correction_rate: usual,
    rising: enough && rate! >= Math.max(usual! * RISE.times, usual! + RISE.points),
    daily_correction_rate: days.map(rateOf).reverse(),
  };
}

function rateOf(totals: readonly DayTotals[]): number | null {
  const weight = sum(totals, "weight");
  return weight ? Math.round(10_000 * sum(totals, "weighted_rate")! / weight) / 10_000 : null;
}

function sum(totals: readonly DayTotals[], name: Exclude<keyof DayTotals, `${string}_id`>): number | null {
  return totals.reduce<number | null>(
    (all, total) => total[name] === null ? all : (all ?? 0) + total[name],
    null,
  );
}
