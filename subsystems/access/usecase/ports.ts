import type { Db } from "@/kernel/ports.ts";
import type { Instant } from "@/kernel/time.ts";
import type { Member } from "../model/member.ts";
import type { Entrant, OperatorCover, StaffMember, StaffRecord } from "../model/staff.ts";

export interface StaffStore {
  byId(db: Db, id: string): Promise<StaffMember | undefined>;
  /** Finds nobody for a session that has been revoked. */
  bySession(
    db: Db,
    sessionId: string,
  ): Promise<StaffMember & { session_id: string; session_expires_at: Instant } | undefined>;
  /** Those who are not suspended, in id order. */
  active(db: Db, count: number): Promise<StaffMember[]>;
  entrant(db: Db, idOrEmail: string): Promise<Entrant | undefined>;
  /** In id order. */
  list(db: Db, after: string | undefined, count: number): Promise<StaffRecord[]>;
  find(db: Db, idOrEmail: string): Promise<StaffRecord | undefined>;
  anyone(db: Db): Promise<boolean>;
  /** Every change to who the staff are, or to what their roles mean, holds this one lock. */
  lock(transaction: Db): Promise<void>;
  cover(db: Db): Promise<OperatorCover>;
  /** Ends the assignments that are not listed and starts those that are missing. */
  setRoles(db: Db, employeeId: string, roles: string[], now: Instant): Promise<void>;
}

export interface MemberStore {
  /** By account, like `list`, so that it need not wait for the account to be loaded. */
  find(db: Db, accountId: string, who: { id: string } | { email: string }): Promise<Member | undefined>;
  /** In id order. */
  list(db: Db, accountId: string, after: string | undefined, count: number): Promise<Member[]>;
  /** Whether anyone but `personId` is active and holds one of `roles`. */
  anotherHolds(db: Db, organizationId: string, personId: string, roles: string[]): Promise<boolean>;
  seatsInUse(db: Db, organizationId: string): Promise<number>;
  setRole(db: Db, organizationId: string, personId: string, role: string, now: Instant): Promise<void>;
}
