import assert from "node:assert/strict";
import { renderToString as html } from "preact-render-to-string";
import { BarChart } from "@/components/BarChart.tsx";
import { axisTop, linePaths } from "@/components/chart_geometry.ts";
import { Diff } from "@/components/Diff.tsx";
import { Facts } from "@/components/Facts.tsx";
import { Field } from "@/components/Field.tsx";
import { LineChart } from "@/components/LineChart.tsx";
import { currentLink } from "@/components/link.ts";
import { Pager } from "@/components/Pager.tsx";
import { Sparkline } from "@/components/Sparkline.tsx";
import { Table } from "@/components/Table.tsx";
import { relativeText } from "@/kernel/words.ts";

Deno.test("the current link is the nearest ancestor, by whole segments", () => {
  const links = ["/", "/admin", "/admin/keys"].map((href) => ({ href, label: href }));
  const found = ["/", "/admin/staff", "/admin/keys/1", "/administer"].map((path) =>
    currentLink(links, path)?.href
  );
  assert.deepEqual(found, ["/", "/admin", "/admin/keys", undefined]);
});

Deno.test("a pager keeps filters, and is absent from an only page", () => {
  assert.equal(html(<Pager url={new URL("http://localhost/a?q=1")} next={null} />), "");
  const pager = html(<Pager url={new URL("http://localhost/a?q=1&after=5")} next={0} />);
  assert.match(pager, /href="\?q=1">First.*href="\?q=1&amp;after=0">Next/);
});

Deno.test("the cells of a wide table carry their headings, for a narrow screen", () => {
  const table = (columns) =>
    html(
      <Table label="T" columns={columns}>
        {[<tr key="row">{columns.map((_, index) => <td key={index}>{index}</td>)}</tr>]}
      </Table>,
    );
  assert.match(table(["A", "B", "C", { label: "Act", hidden: true }]), /<td data-label="C">2<\/td><td>3/);
  assert.doesNotMatch(table(["A", "B", "C", { label: "Count", number: true }]), /data-label/);
});

Deno.test("a field describes its control", () => {
  const field = html(
    <Field label="Days" hint="Up to 90" error="Too many">
      <input id="days" />
    </Field>,
  );
  assert.match(field, /for="days".*aria-describedby="days-hint days-error" aria-invalid="true"/);
});

Deno.test("diffs and facts keep zero and put other values into words", () => {
  const diff = html(
    <Diff
      rows={[{ name: "a", label: "A", before: null, after: 0 }, {
        name: "b",
        label: "B",
        before: false,
        after: ["<x>", "y"],
      }]}
    />,
  );
  assert.match(diff, />None<.*>0<.*>No<.*>&lt;x>, y</);
  assert.deepEqual(html(<Facts items={[["a", 0], ["b", null], ["c", false]]} />).match(/<dd>.*?</g), [
    "<dd>0<",
  ]);
});

Deno.test("relative times round to one unit", () => {
  const texts = [-0.5, -1, 59.7, 72 * 60, -200 * 1440].map((m) =>
    relativeText(new Date(m * 60_000), new Date(0))
  );
  assert.deepEqual(texts, ["just now", "1 minute ago", "in 1 hour", "in 3 days", "7 months ago"]);
});

Deno.test("a missing value is a gap in a line, and a lone one a dot", () => {
  const { line, dots } = linePaths([0, 10, null, 5, null], 0, 10);
  assert.deepEqual([line, dots], ["M0 100L25 0", "M75 50h0"]);
  assert.deepEqual([0.07, 3, 10, 101, 4200].map(axisTop), [0.08, 4, 10, 120, 5000]);
});

Deno.test("charts draw empty, flat and broken data without invalid coordinates", () => {
  for (const values of [[], [null], [0], [0, 0], [7], [NaN, 1, Infinity]]) {
    const chart = {
      title: "t",
      labels: values.map((_, index) => `${index}`),
      series: [{ name: "s", values }],
    };
    const drawn = html(
      <>
        <LineChart {...chart} />
        <BarChart {...chart} />
        <BarChart {...chart} horizontal />
        <Sparkline label="t" values={values} />
      </>,
    );
    assert.doesNotMatch(drawn, /NaN|Infinity|∞|undefined| style=/);
  }
});
