/** Finds the first rows of a list that hold a text, at a cost that depends little on the length of the list. */
import type { Db } from "@/kernel/ports.ts";
import { type Fragment, sql } from "./connection.ts";

/** A list is walked if this many of `SAMPLE` rows match, or if it has no more than `SHORT` rows. */
const COMMON = 2;
const SAMPLE = 1000;
const SHORT = 2000;
export const LONGEST_WALK = 30_000;

/** A `like` pattern for `folded` anywhere in a text. It is escaped after folding, which can make wildcards. */
export function anywhere(db: Db, folded: Fragment): Fragment {
  return sql(db)`('%' || regexp_replace(${folded}, '([%_\\\\])', '\\\\\\1', 'g') || '%')`;
}

export interface Search {
  /** What is looked for. */
  folded: Fragment;
  /** The whole list, as a query for `id` and `words` in an order that an index gives. */
  list: Fragment;
  /** The same rows, where they can be counted more cheaply. */
  keys?: Fragment;
  /** Where the list is part of a table, the whole: that is where the index would have to look. */
  whole?: Fragment;
  /** By way of an index, the ids of the rows that meet `matches`, in the list's order. Each is also like `clue`. */
  lookUp(clue: Fragment, matches: Fragment): Fragment;
}

/**
 * An index gives all of a word's rows before the first can be chosen, so a common word is quicker to find by walking
 * the list. A walk that is cut short is thrown away: the choice changes the time, and never the ids. For the same reason
 * the index is asked only for the rare words of a text, if it has any.
 */
export function firstMatches(
  db: Db,
  { folded, list, keys = list, whole = list, lookUp }: Search,
  count: number,
): Fragment {
  const run = sql(db);
  const number = (value: number): Fragment => run.unsafe(String(value));
  const endsBy = (rows: number): Fragment =>
    run`not exists (select from (${keys} offset ${number(rows)} limit 1) further)`;
  // As a subquery a pattern is hidden from the planner, so one plan serves every text.
  const pattern = run`(select ${anywhere(db, folded)})`;
  const matches = run`words like ${pattern}`;
  const clue = run`(
    select coalesce('%' || string_agg(found[1], '%' order by place) || '%', ${pattern})
    from regexp_matches(${folded}, '[[:alnum:]]{3,}', 'g') with ordinality as parts (found, place)
    where found[1] = ${folded} or not exists (select from sample where strpos(words, found[1]) > 0)
  )`;
  return run`
    with sample as materialized (select words from (${whole} limit ${number(SAMPLE)}) first),
    walking as (
      select exists (select from sample where ${matches} offset ${number(COMMON - 1)}) or ${
    endsBy(SHORT)
  } as walking
    ),
    walked as (
      select id from (${list} limit ${number(LONGEST_WALK)}) walk
      where ${matches} and (select walking from walking) limit ${count}
    ),
    settled as (
      select walking and ((select count(*) from walked) = ${count} or ${
    endsBy(LONGEST_WALK)
  }) as settled from walking
    )
    select id from walked where (select settled from settled)
    union all
    select id from (${lookUp(clue, matches)} limit ${count}) found where not (select settled from settled)`;
}
