import type { AuditEntry } from "@/kernel/audit_entry.ts";
import type { Db } from "@/kernel/ports.ts";
import type { Instant } from "@/kernel/time.ts";
import type { Range } from "../model/range.ts";
import type { Group } from "../model/tally.ts";

export interface Selection {
  range: Range;
  now: Instant;
  /** If given, rows about any other account are left out. */
  accounts?: string[];
}

/** What every row says of its account. Null where it has none. */
export interface OfAccount {
  account_id: string | null;
  account: string | null;
  external_id: string | null;
}

/** The rows of one report, in three forms. */
export interface Source<Row, Totals> {
  accounts(db: Db, selection: Selection, most: number): Promise<string[]>;
  rows(db: Db, selection: Selection, most: number): Promise<(Row & OfAccount)[]>;
  totals(db: Db, selection: Selection): Promise<Totals & { count: number }>;
}

export interface Gift {
  at: Instant;
  kind: "grant" | "extension" | "trial" | "courtesy";
  /** A feature or, for a trial or courtesy term, `PLAN` and a plan. */
  key: string;
  quota: number | null;
  days: number;
  giver: string;
  approver: string | null;
  reason: string;
}

export const PLAN = "plan:";
/** Who gave a grant that no employee did, as in an import from the command line. */
export const NO_EMPLOYEE = "Import";

/** Groups are of days. */
export interface GiftTotals {
  days: number;
  days_approved: number;
  accounts: number;
  by_feature: Group[];
  by_giver: Group[];
  by_reason: Group[];
}

export interface EndingGrant {
  ends_at: Instant;
  feature: string;
  quota: number | null;
  giver: string;
  reason: string;
}

export interface EndingTotals {
  /** Without the days on which nothing ends. */
  by_day: Record<string, number>;
  by_feature: Group[];
}

export interface ApprovalWait {
  requested_at: Instant;
  decided_at: Instant | null;
  minutes: number | null;
  summary: string;
  outcome: "pending" | "approved" | "denied" | "expired" | "canceled";
  asker: string;
  decider: string | null;
}

export interface WaitTotals {
  expired: number;
  /** How many decisions took each number of whole minutes, the quickest first. */
  waits: [minutes: number, decisions: number][];
  by_decider: Group[];
}

export interface DirectChange extends Pick<AuditEntry, "at" | "action" | "details"> {
  sequence: number;
  /** An employee's or a key's name, or else an id. */
  actor: string;
  subject_name: string | null;
}

export interface DirectTotals {
  by_actor: Group[];
  by_action: Group[];
}
