import type { Db } from "@/kernel/ports.ts";
import type { Instant } from "@/kernel/time.ts";
import type { AccountFacts } from "@/subsystems/entitlement/mod.ts";
import type { CaseHappening } from "../model/case_event.ts";
import type { ChangeRequest } from "../model/change.ts";
import type { CaseRow } from "./ports.ts";

/** Each field that is given narrows the list. */
export interface CaseFilter {
  assignee_id?: string;
  account_id?: string;
  closed?: boolean;
  /** A case's number or, in part, its ticket, its summary or its account's name; or the account's external id. */
  query?: string;
}

export type NotedHappening = CaseHappening & {
  actor: string;
  sequence: number;
  at: Instant;
  /** That of a handover. */
  note: string | null;
};

/** A case's events whose sequence is above `after` and at most `through`. */
export interface Stretch {
  case_id: string;
  after: number;
  through: number;
}

/** What the desk asks of the database beyond one case's row. */
export interface DeskStore {
  /** The newest first. */
  cases(db: Db, filter: CaseFilter, before: string | undefined, count: number): Promise<CaseRow[]>;
  /** The case's changes that wait for a confirmation or an approval, oldest first. */
  waitingChanges(db: Db, caseId: string, count: number): Promise<ChangeRequest[]>;
  /** Each with any handover note. */
  happenings(db: Db, stretch: Stretch): Promise<NotedHappening[]>;
  /** These three give what a stretch's happenings mention, so that all four can be asked at once. */
  mentionedChanges(db: Db, stretch: Stretch): Promise<ChangeRequest[]>;
  mentionedAccounts(db: Db, stretch: Stretch): Promise<AccountFacts[]>;
  /** The staff, and those contacts who are members of the organization. */
  mentionedPeople(
    db: Db,
    stretch: Stretch,
    organizationId: string | null,
  ): Promise<{ id: string; name: string }[]>;
  /** Attaches a note to the case's newest event. */
  addHandover(transaction: Db, caseId: string, note: string): Promise<void>;
}
