import { type Cell, csvDownload, csvFile } from "@/adapters/csv.ts";
import { Refusal } from "@/kernel/result.ts";
import type { UseCase } from "@/kernel/use_case.ts";
import type { Report } from "@/subsystems/reporting/mod.ts";
import { type Context, page } from "../define.ts";
import { orErrorPage, runWithFields } from "../http/pages.ts";

/** Answers with a report's page or, for `format=csv`, its file. A refusal of the days is shown beside the form. */
export async function serveReport<Row, Summary>(
  ctx: Context,
  useCase: UseCase<Report<Row, Summary>>,
): Promise<Response | { data: Report<Row, Summary> | Refusal }> {
  const query = new URLSearchParams(
    [...ctx.url.searchParams].filter(([name]) => ["from", "to", "format"].includes(name)),
  );
  const result = await runWithFields(ctx, useCase, query);
  ctx.state.title = "Reports";
  if (result instanceof Refusal && result.kind === "invalid") return page(result, { status: 422 });
  if (result instanceof Refusal && result.kind === "conflict") return page(result, { status: 409 });
  const report = orErrorPage(result);
  if (query.get("format") !== "csv") return page(report);
  const { name, range, columns, rows } = report;
  const cells = rows.map((row) => columns.map((column) => row[column] as Cell));
  return csvDownload(`${name}-${range.from}-to-${range.to}.csv`, csvFile(columns, cells));
}
