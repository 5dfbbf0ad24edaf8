import type { VNode } from "preact";
import { absoluteText, type TimeFormat } from "./time_text.ts";

/**
 * An instant, rendered in UTC and without reading a clock. The `LocalTimes` island then rewrites it for the
 * viewer, and the exact UTC instant stays in the tooltip.
 */
export function Time({ at, format = "datetime" }: { at: string | Date; format?: TimeFormat }): VNode {
  const instant = new Date(at);
  return (
    <time dateTime={instant.toISOString()} data-format={format} title={absoluteText(instant, "exact", "UTC")}>
      {absoluteText(instant, format, "UTC") + (format === "time" ? " UTC" : "")}
    </time>
  );
}

const INSTANT = /(\d{4}-\d\d-\d\dT\d\d:\d\d(?::[\d.]+)?Z)/;

/** The text, with each RFC 3339 UTC instant in it as a `Time`. */
export function withTimes(text: string): (VNode | string)[] {
  return text.split(INSTANT).map((part, index) =>
    index % 2 && !Number.isNaN(Date.parse(part)) ? <Time key={index} at={part} /> : part
  );
}

/** For a value that someone may have typed: it is a `Time` only if it is an instant and nothing else. */
export function timeOrText(text: string): (VNode | string)[] | string {
  return INSTANT.exec(text)?.[0] === text ? withTimes(text) : text;
}
