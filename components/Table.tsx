import { cloneElement, type ComponentChildren, isValidElement, toChildArray, type VNode } from "preact";

interface Heading {
  label: string;
  /** Aligns it right. */
  number?: boolean;
  /** Keeps it for screen readers only. */
  hidden?: boolean;
  /** Makes it a link that sorts by it. `order` is given where the rows are in that order now. */
  sort?: { href: string; order?: "ascending" | "descending" };
}

export type Column = string | Heading;

interface TableProps {
  label: string;
  columns: readonly Column[];
  /** The body's rows. */
  children?: ComponentChildren;
}

/** More columns of text than a phone has room for. */
const MANY_COLUMNS = 4;

function isRow(child: unknown): child is VNode {
  return isValidElement(child) && child.type === "tr";
}

/** Gives each cell its heading, which the stylesheet shows where the rows are stacked. */
function labeled(row: VNode, headings: readonly Heading[]): VNode {
  const cells = toChildArray(row.props.children).map((cell, index) => {
    const heading = headings[index];
    return isValidElement(cell) && !heading?.hidden
      ? cloneElement(cell, { "data-label": heading?.label })
      : cell;
  });
  return cloneElement(row, {}, cells);
}

function headingCell({ label, number, hidden, sort }: Heading, index: number): VNode {
  const arrow = sort?.order && <span aria-hidden="true">{sort.order === "ascending" ? " ↑" : " ↓"}</span>;
  return (
    <th key={index} scope="col" class={number ? "number" : undefined} aria-sort={sort?.order}>
      {sort
        ? <a href={sort.href}>{label}{arrow}</a>
        : hidden
        ? <span class="visually-hidden">{label}</span>
        : label}
    </th>
  );
}

/**
 * On a narrow screen, each row of a wide table becomes a list of its values. One that is numbers beside a single
 * label scrolls instead, and its frame takes focus so that the keyboard can scroll it.
 */
export function Table({ label, columns, children }: TableProps): VNode {
  const headings = columns.map((column): Heading => typeof column === "string" ? { label: column } : column);
  const rows = toChildArray(children);
  const texts = headings.filter(({ number }) => !number).length;
  const stacks = (texts >= MANY_COLUMNS || (texts > 1 && headings.length > MANY_COLUMNS)) &&
    rows.every(isRow);
  return (
    <div class={stacks ? "table stacks" : "table"} role="group" aria-label={label} tabIndex={0}>
      <table aria-label={label}>
        <thead>
          <tr>{headings.map(headingCell)}</tr>
        </thead>
        <tbody>{stacks ? rows.map((row) => labeled(row, headings)) : children}</tbody>
      </table>
    </div>
  );
}
