import type { ComponentChildren, VNode } from "preact";
import { timeOrText } from "./Time.tsx";

interface DiffRow {
  /** A key, and what people call it. */
  name: string;
  label: string;
  before: Value;
  after: Value;
}

type Value = string | number | boolean | null | readonly string[];

function inWords(value: Value): ComponentChildren {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (typeof value === "number") return String(value);
  return timeOrText((typeof value === "string" ? value : value?.join(", ")) || "None");
}

export function Diff({ rows }: { rows: readonly DiffRow[] }): VNode {
  return (
    <table class="diff">
      <thead>
        <tr>{["Change", "Before", "After"].map((label) => <th key={label} scope="col">{label}</th>)}</tr>
      </thead>
      <tbody>
        {rows.map(({ name, label, before, after }) => (
          <tr key={name}>
            <th scope="row">{label}</th>
            <td>
              <del>{inWords(before)}</del>
            </td>
            <td>
              <ins>{inWords(after)}</ins>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
