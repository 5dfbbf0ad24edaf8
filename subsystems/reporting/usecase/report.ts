import * as z from "zod";
import { Refusal, refuse, type Result } from "@/kernel/result.ts";
import { read } from "@/kernel/templates.ts";
import type { Scope, UseCase } from "@/kernel/use_case.ts";
import { readsEveryAccount } from "@/subsystems/authorization/mod.ts";
import { loadReadableAccounts } from "@/subsystems/entitlement/mod.ts";
import { type Range, rangeFields, rangeOf } from "../model/range.ts";
import type { OfAccount, Selection, Source } from "./ports.ts";

const MOST_ROWS = { page: 50, csv: 20_000 };
const MOST_ACCOUNTS_DECIDED = 20_000;
const ACCOUNTS_PER_LOAD = 500;

export interface Report<Row, Summary> {
  name: string;
  range: Range;
  /** The fields of a row that the CSV file holds, in order. */
  columns: readonly (keyof (Row & OfAccount) & string)[];
  /** For a page the first few, and for a file all. */
  rows: (Row & OfAccount)[];
  count: number;
  summary: Summary;
  fits_file: boolean;
}

interface ReportSpec<Stored, Totals, Row, Summary> extends Pick<Report<Row, Summary>, "name" | "columns"> {
  /** Its range is of days to come. */
  ahead?: boolean;
  source: Source<Stored, Totals>;
  row(scope: Scope, stored: Stored & OfAccount): Row & OfAccount;
  summarize(scope: Scope, totals: Totals, range: Range): Summary;
}

/** One audited read. Nothing of a hidden account reaches `row` or `summarize`. */
export function report<Stored, Totals, Row, Summary>(
  spec: ReportSpec<Stored, Totals, Row, Summary>,
): UseCase<Report<Row, Summary>> {
  const { name, columns, source, ahead = false } = spec;
  return read({
    action: `report.${name}`,
    permission: "reports.read",
    input: z.strictObject({ ...rangeFields, format: z.enum(["page", "csv"]).default("page") }),
    async answer(scope, { format, ...days }) {
      const range = rangeOf(days, scope.now, ahead);
      if (range instanceof Refusal) return range;
      const selection = await readable(scope, source, { range, now: scope.now });
      if (selection instanceof Refusal) return selection;
      const [found, totals] = await Promise.all([
        source.rows(scope.db, selection, MOST_ROWS[format] + 1),
        source.totals(scope.db, selection),
      ]);
      // A file's rows speak for themselves: a change may have come between the two statements.
      const count = format === "csv" ? found.length : totals.count;
      const fits_file = count <= MOST_ROWS.csv;
      if (format === "csv" && !fits_file) return refuse("report_too_large");
      scope.note({ details: { from: range.from, to: range.to, format, rows: count } });
      scope.settle();
      const rows = found.slice(0, MOST_ROWS[format]).map((stored) => spec.row(scope, stored));
      return { name, range, columns, rows, count, summary: spec.summarize(scope, totals, range), fits_file };
    },
  });
}

/** It lists who may be read, not who is hidden, so an account that gets its first row meanwhile stays out. */
async function readable(
  scope: Scope,
  source: Source<unknown, unknown>,
  all: Selection,
): Promise<Result<Selection>> {
  if (readsEveryAccount(scope)) return all;
  const ids = await source.accounts(scope.db, all, MOST_ACCOUNTS_DECIDED + 1);
  if (ids.length > MOST_ACCOUNTS_DECIDED) return refuse("report_too_large");
  const accounts: string[] = [];
  while (ids.length) {
    const loaded = await loadReadableAccounts(scope, ids.splice(0, ACCOUNTS_PER_LOAD));
    accounts.push(...loaded.flatMap((account) => account?.id ?? []));
  }
  return { ...all, accounts };
}
