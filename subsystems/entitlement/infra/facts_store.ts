import { type Fragment, sql } from "@/adapters/database/connection.ts";
import { anyOf, merged } from "@/adapters/database/merged.ts";
import type { Db } from "@/kernel/ports.ts";
import { type AccountFacts, LOOK_BACK_DAYS } from "../model/facts.ts";
import type { FactsStore } from "../usecase/ports.ts";

/** One statement, so that no change can fall between an account's parts. */
const SELECT_FACTS = `
  select a.id, a.organization_id, a.external_id, a.version, iso(a.changed_at) as changed_at,
    (select name from organizations where id = a.organization_id) as name,
    (select count(*) > 0 from holds where account_id = a.id and ends_at is null) as on_hold,
    (select row_to_json(s) from (
      select id, iso(starts_at) as starts_at, iso(ends_at) as ends_at, billing_url
      from subscriptions where account_id = a.id and superseded_at is null
    ) s) as subscription,
    (select coalesce(json_agg(t), '[]') from (
      select id, subscription_id, plan, source, iso(starts_at) as starts_at, iso(ends_at) as ends_at
      from terms
      where account_id = a.id and superseded_at is null and (
        ends_at is null or ends_at > horizon
        or ends_at = (select max(ends_at) from terms where account_id = a.id and superseded_at is null)
      )
      order by terms.ends_at
    ) t) as terms,
    (select coalesce(json_agg(h), '[]') from (
      select id, subscription_id, addon, quantity, iso(starts_at) as starts_at, iso(ends_at) as ends_at
      from held_addons where account_id = a.id and (ends_at is null or ends_at > horizon)
      order by addon
    ) h) as addons,
    (select coalesce(json_agg(g), '[]') from (
      select id, subscription_id, feature, quota, iso(starts_at) as starts_at, iso(ends_at) as ends_at
      from grants where account_id = a.id and ends_at > horizon
      order by id
    ) g) as grants
  from accounts a, lateral (select a.changed_at - make_interval(days => ${
  LOOK_BACK_DAYS + 1
})) as back (horizon)`;

function query(db: Db, ids: string[]): PromiseLike<AccountFacts[]> {
  return sql(db)<AccountFacts[]>`${sql(db).unsafe(SELECT_FACTS)} where a.id = ${anyOf(db, ids)}`;
}

/** Runs a query whose rows have an `account_id`, and gives each that account's facts in the same statement. */
export function withAccounts<Row extends { account: AccountFacts | null }>(
  db: Db,
  rows: Fragment,
): Promise<Row[]> {
  return sql(db)<Row[]>`
    select r.*, (select row_to_json(f) from (${
    sql(db).unsafe(SELECT_FACTS)
  } where a.id = r.account_id) f) as account
    from (${rows}) r`;
}

export const factsStore: FactsStore & { select: string } = {
  /** For a statement that is built as text. A condition on `a.id` may follow. */
  select: SELECT_FACTS,

  byId: merged(query, (account) => account.id),

  async byIds(db, ids) {
    if (ids.length === 0) return [];
    const found = new Map((await query(db, ids)).map((account) => [account.id, account]));
    return ids.map((id) => found.get(id));
  },
};
