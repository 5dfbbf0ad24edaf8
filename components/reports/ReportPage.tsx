import type { ComponentType, VNode } from "preact";
import { Refusal } from "@/kernel/result.ts";
import type { Report } from "@/subsystems/reporting/mod.ts";
import { Empty } from "../Empty.tsx";
import { Field } from "../Field.tsx";
import { Page } from "../Page.tsx";
import { Refused } from "../Refused.tsx";
import { Tabs } from "../Tabs.tsx";

const TABS = [
  {
    href: "/reports",
    label: "Given away",
    lead: "Grants, extensions, trials and courtesy terms, in days as given.",
  },
  { href: "/reports/ending", label: "About to end", lead: "Grants that will run out, the soonest first." },
  {
    href: "/reports/approvals",
    label: "Time to approval",
    lead: "How long changes waited for a supervisor.",
  },
  {
    href: "/reports/unapproved",
    label: "Without approval",
    lead: "What operators, API keys and the command line changed with no second signature.",
  },
];

interface Props<Row, Summary> {
  url: URL;
  report: Report<Row, Summary> | Refusal;
  Body: ComponentType<Report<Row, Summary>>;
}

export function ReportPage<Row, Summary>({ url, report, Body }: Props<Row, Summary>): VNode {
  const refused = report instanceof Refusal;
  const { from, to } = refused ? Object.fromEntries(url.searchParams) : report.range;
  return (
    <Page title="Reports" lead={TABS.find(({ href }) => href === url.pathname)?.lead}>
      <Tabs label="Reports" links={TABS} current={url.pathname} />
      <div class="row between bottom">
        <form class="row bottom">
          <Field label="First day (UTC)">
            <input type="date" name="from" value={from} required />
          </Field>
          <Field label="Last day">
            <input type="date" name="to" value={to} required />
          </Field>
          <button type="submit">Show</button>
        </form>
        {!refused && report.fits_file && (
          <a class="button" href={`?from=${from}&to=${to}&format=csv`}>Download CSV</a>
        )}
        {!refused && !report.fits_file && <span class="muted">Choose fewer days to download them.</span>}
      </div>
      {refused && <Refused refusal={report} />}
      {!refused && (report.rows.length
        ? <Body {...report} />
        : <Empty title="Nothing to report">These days hold nothing of this kind. Try others.</Empty>)}
    </Page>
  );
}
