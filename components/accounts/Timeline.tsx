import type { VNode } from "preact";
import type { Period } from "@/subsystems/support/mod.ts";
import { Table } from "../Table.tsx";
import { Time } from "../Time.tsx";
import { scaleFor } from "./timeline_scale.ts";

const MOST_DRAWN = 16;
const ROW = 36;
const TOP = 20;
const AXIS = 20;
/** In percent: an hour's grant must still show. */
const THINNEST = 0.6;

const ORDER: Period["kind"][] = ["term", "addon", "grant", "hold"];

/** By a term's source, or else by the period's kind. */
const LOOKS = {
  free: ["no charge", "series-1"],
  payment: ["paid term", "series-1"],
  contract: ["contract", "series-1"],
  trial: ["trial", "series-4"],
  courtesy: ["courtesy term", "series-4"],
  addon: ["add-on", "series-5"],
  grant: ["grant", "series-2"],
  hold: ["", "danger"],
} as const;

function lookOf({ kind, source, label, state }: Period): { text: string; color: string } {
  const [what, color] = LOOKS[kind === "term" ? source! : kind];
  return { text: [label, what, state === "running" ? "" : state].filter(Boolean).join(" · "), color };
}

/** A bar for each term, add-on, grant and hold, with the same as a table beneath. */
export function Timeline({ periods, now }: { periods: Period[]; now: string }): VNode {
  if (periods.length === 0) return <p class="muted small">The account has never had a subscription.</p>;
  return (
    <>
      <Drawing periods={periods} now={now} />
      <details class="small">
        <summary>Show exact times and reasons</summary>
        <Table label="Terms and grants" columns={["What", "From", "Until", "Reason"]}>
          {periods.map((period) => (
            <tr key={period.id}>
              <th scope="row">{lookOf(period).text}</th>
              <td>
                <Time at={period.starts_at} />
              </td>
              <td>{period.ends_at ? <Time at={period.ends_at} /> : "No end"}</td>
              <td class="prewrap">{period.reason}</td>
            </tr>
          ))}
        </Table>
      </details>
    </>
  );
}

/** Widths are percentages, so the bars stretch with the page and the text does not. */
function Drawing({ periods, now }: { periods: Period[]; now: string }): VNode {
  const { position, ticks } = scaleFor(periods, now);
  const isOver = ({ ends_at }: Period): boolean => ends_at !== null && ends_at <= now;
  const drawn = periods.filter(({ ends_at }) => position(ends_at) > 0)
    .sort((first, second) => Number(isOver(first)) - Number(isOver(second))).slice(0, MOST_DRAWN)
    .sort((first, second) =>
      ORDER.indexOf(first.kind) - ORDER.indexOf(second.kind) ||
      first.starts_at.localeCompare(second.starts_at)
    );
  const bottom = TOP + drawn.length * ROW + 4;
  const percent = (value: number): string => `${value.toFixed(2)}%`;
  const today = percent(position(now));
  return (
    <svg
      width="100%"
      height={bottom + AXIS}
      role="img"
      aria-label="Timeline of terms and grants. A table follows."
    >
      {ticks.map(({ at, label }) => (
        <g key={label}>
          <line class="rule" x1={percent(at)} x2={percent(at)} y1={TOP} y2={bottom} />
          <text x={percent(at)} y={bottom + 15} text-anchor="middle">{label}</text>
        </g>
      ))}
      {drawn.map((period, row) => {
        const { text, color } = lookOf(period);
        const start = Math.min(position(period.starts_at), 100 - THINNEST);
        const width = Math.max(THINNEST, position(period.ends_at) - start);
        const bar = { y: TOP + row * ROW + 20, height: 10, rx: 3 };
        return (
          <g key={period.id}>
            <text y={bar.y - 6}>{text}</text>
            <rect class="track" width="100%" {...bar} />
            <rect
              class={color}
              x={percent(start)}
              width={percent(width)}
              opacity={isOver(period) ? 0.5 : 1}
              {...bar}
            />
          </g>
        );
      })}
      <line class="line series-3" x1={today} x2={today} y1={TOP - 4} y2={bottom} />
      <text x={today} y={11} text-anchor="middle">Today</text>
    </svg>
  );
}
