import type { ComponentChildren, VNode } from "preact";
import { isKnown, SIDE, type Values } from "./chart_geometry.ts";
import { Table } from "./Table.tsx";
import { timeOrText } from "./Time.tsx";
import type { Tone } from "./tone.ts";
import { formatNumber } from "./words.ts";

export interface Series {
  name: string;
  /** One for each label, none negative. */
  values: Values;
  tone?: Tone;
}

export interface ChartProps {
  title: string;
  /** Names, or RFC 3339 instants, which are shown in the viewer's zone. */
  labels: readonly string[];
  series: readonly Series[];
  format?: (value: number) => string;
}

export function colorOf({ tone }: Pick<Series, "tone">, index: number): string {
  return tone === "neutral" ? "series-6" : tone ?? `series-${index % 6 + 1}`;
}

/** What all charts share: a caption, a legend, an empty state, and the same numbers as a table. */
export function Chart(
  { title, labels, series, format = formatNumber, children }: ChartProps & { children: ComponentChildren },
): VNode {
  const hasData = series.some(({ values }) => values.some(isKnown));
  const columns = [
    { label: title, hidden: true },
    ...series.map(({ name }) => ({ label: name, number: true })),
  ];
  return (
    <figure class="chart">
      <figcaption>
        <strong>{title}</strong>
        {series.length > 1 && series.map((one, index) => (
          <span key={one.name} class="row tight">
            <svg class={colorOf(one, index)} width="8" height="8" aria-hidden="true">
              <rect width="8" height="8" rx="2" />
            </svg>
            {one.name}
          </span>
        ))}
      </figcaption>
      {hasData ? children : <p class="empty">No data yet</p>}
      {hasData && (
        <details>
          <summary>Show as a table</summary>
          <Table label={title} columns={columns}>
            {labels.map((label, row) => (
              <tr key={row}>
                <th scope="row">{timeOrText(label)}</th>
                {series.map(({ name, values }) => (
                  <td key={name} class="number">{isKnown(values[row]) ? format(values[row]) : "No data"}</td>
                ))}
              </tr>
            ))}
          </Table>
        </details>
      )}
    </figure>
  );
}

/** Axes from zero to `top`, around shapes drawn in the square. */
export function Plot(
  { title, labels, format = formatNumber, top, children }: ChartProps & {
    top: number;
    children: ComponentChildren;
  },
): VNode {
  return (
    <div class="plot" role="img" aria-label={`Chart of ${title}. Its numbers follow as a table.`}>
      <div class="plot-y">{[top, top / 2, 0].map((tick) => <span key={tick}>{format(tick)}</span>)}</div>
      <svg viewBox={`0 0 ${SIDE} ${SIDE}`} preserveAspectRatio="none">
        <path class="rule" d={[0, SIDE / 2, SIDE].map((y) => `M0 ${y}H${SIDE}`).join("")} />
        {children}
      </svg>
      <div class="plot-x">
        <span>{timeOrText(labels[0] ?? "")}</span>
        {labels.length > 1 && <span class="number">{timeOrText(labels.at(-1)!)}</span>}
      </div>
    </div>
  );
}
