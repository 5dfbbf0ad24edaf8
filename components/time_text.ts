export type TimeFormat = "datetime" | "exact" | "date" | "time" | "relative";

const DATE = { day: "numeric", month: "short", year: "numeric" } as const;
const TIME = { hour: "2-digit", minute: "2-digit" } as const;
const DATETIME = { ...DATE, ...TIME, timeZoneName: "short" } as const;
const PARTS = {
  date: DATE,
  time: TIME,
  datetime: DATETIME,
  relative: DATETIME,
  exact: { ...DATETIME, second: "2-digit" },
} as const;

// Making a formatter costs far more than using one, and a page may hold hundreds of times.
const formatters = new Map<string, Intl.DateTimeFormat>();

/** An instant in a zone; with none given, in this machine's. */
export function absoluteText(at: Date, format: TimeFormat, timeZone?: string): string {
  const key = `${format} ${timeZone}`;
  if (!formatters.has(key)) {
    formatters.set(key, new Intl.DateTimeFormat("en-GB", { ...PARTS[format], timeZone }));
  }
  return formatters.get(key)!.format(at);
}
