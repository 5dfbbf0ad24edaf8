import type { Db } from "@/kernel/ports.ts";
import type { Instant } from "@/kernel/time.ts";
import type { AccountFacts, Grant, HeldAddon, Subscription, Term } from "../model/facts.ts";

type Owned<Row> = Row & { account_id: string };

export interface FactsStore {
  byId(db: Db, accountId: string): Promise<AccountFacts | undefined>;
  /** One entry for each id, in the same order. */
  byIds(db: Db, accountIds: string[]): Promise<(AccountFacts | undefined)[]>;
}

/** Each list is in id order unless it says otherwise, and holds hidden accounts too. */
export interface AccountSearch {
  all(db: Db, after: string | undefined, count: number): Promise<AccountFacts[]>;
  /** The accounts that `text` names exactly: by id, by external id or by a member's email. */
  namedExactly(db: Db, text: string, most: number): Promise<AccountFacts[]>;
  /** Those whose name holds `text`, whatever its case and accents. Its order, and `after`, go by `organization_id`. */
  namedLike(db: Db, text: string, after: string | undefined, count: number): Promise<AccountFacts[]>;
}

/** Writers hold the account's lock, and then call `entitlementsChanged`. */
export interface SubscriptionStore {
  /** Supersedes the account's current subscription, if it has one. */
  start(db: Db, subscription: Owned<Subscription>): Promise<void>;
  setEnd(db: Db, subscriptionId: string, end: Instant | null): Promise<void>;
  setBillingUrl(db: Db, subscriptionId: string, url: string | null): Promise<void>;
  insertTerm(db: Db, term: Owned<Term>): Promise<void>;
  /** Ends a term early. One that has not started by then is superseded instead. */
  endTerm(db: Db, termId: string, end: Instant): Promise<void>;
  insertAddon(db: Db, addon: Owned<HeldAddon>): Promise<void>;
  endAddon(db: Db, heldAddonId: string, end: Instant): Promise<void>;
}

export interface GrantStore {
  insert(
    db: Db,
    grant: Owned<Grant> & { reason: string; granted_by: string; change_id?: string },
  ): Promise<void>;
  extend(db: Db, grantId: string, end: Instant): Promise<void>;
  revoke(db: Db, grantId: string, now: Instant): Promise<void>;
  /** Marks some of the grants that have run out as recorded, and gives them. Two callers never get the same one. */
  claimExpired(
    db: Db,
    now: Instant,
    most: number,
  ): Promise<Owned<Pick<Grant, "id" | "feature" | "ends_at">>[]>;
}
