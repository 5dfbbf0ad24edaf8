import type { Instant } from "@/kernel/time.ts";
import type { AccountFacts, Grant } from "@/subsystems/entitlement/mod.ts";

export interface StoredGrant extends Grant {
  reason: string;
  /** The end that a file gave it. Null for support's grants. */
  imported_until: Instant | null;
}

/** An account with the whole of its current subscription, however old: a file may speak of any of it. */
export interface AccountState extends AccountFacts {
  grants: StoredGrant[];
  hold_reason: string | null;
}

export interface KnownPerson {
  id: string;
  name: string | null;
}

export interface KnownMember {
  role: string | null;
  suspended: boolean;
}
