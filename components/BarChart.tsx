import { Fragment, type VNode } from "preact";
import { Chart, type ChartProps, colorOf, Plot } from "./Chart.tsx";
import { axisTop, isKnown, rounded, SIDE } from "./chart_geometry.ts";
import { timeOrText } from "./Time.tsx";
import { formatNumber } from "./words.ts";

/** Bars, one for each label, with the series stacked. Horizontal bars show every label and total. */
export function BarChart({ horizontal, ...chart }: ChartProps & { horizontal?: boolean }): VNode {
  const { labels, series, format = formatNumber } = chart;
  const bars = labels.map((_, bar) => series.map(({ values }) => isKnown(values[bar]) ? values[bar] : 0));
  const totals = bars.map((parts) => parts.reduce((a, b) => a + b, 0));
  const highest = Math.max(0, ...totals);
  // Bars count things, so the axis has no tick at a half.
  const top = horizontal ? highest : axisTop(Math.max(2, highest));
  const slot = SIDE / labels.length;
  const width = Math.min(slot * 0.72, 10);

  function segments(bar: number): (VNode | null)[] {
    let end = 0;
    return bars[bar]!.map((value, index) => {
      if (value <= 0) return null;
      const length = SIDE * value / top;
      end += length;
      const box = horizontal ? { x: rounded(end - length), width: rounded(length), height: SIDE } : {
        x: rounded(slot * (bar + 0.5) - width / 2),
        y: rounded(SIDE - end),
        width: rounded(width),
        height: rounded(length),
      };
      return (
        <rect key={index} class={colorOf(series[index]!, index)} {...box}>
          <title>{`${series[index]!.name}: ${format(value)}`}</title>
        </rect>
      );
    });
  }

  if (!horizontal) {
    return (
      <Chart {...chart}>
        <Plot {...chart} top={top}>{labels.map((_, bar) => segments(bar))}</Plot>
      </Chart>
    );
  }
  return (
    <Chart {...chart}>
      <div class="bars">
        {labels.map((label, bar) => (
          <Fragment key={bar}>
            <span>{timeOrText(label)}</span>
            <svg viewBox={`0 0 ${SIDE} ${SIDE}`} preserveAspectRatio="none" aria-hidden="true">
              {segments(bar)}
            </svg>
            <span class="number">
              {series.some(({ values }) => isKnown(values[bar])) ? format(totals[bar]!) : "No data"}
            </span>
          </Fragment>
        ))}
      </div>
    </Chart>
  );
}
