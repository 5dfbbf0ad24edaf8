import type { Db } from "@/kernel/ports.ts";
import type { Principal } from "@/kernel/principal.ts";
import type { Instant } from "@/kernel/time.ts";
import { worksAt } from "../model/tenant.ts";
import type { LinkStore } from "./ports.ts";

export const LINK_TOKEN_PREFIX = "cst";

/** A tenant as it acts. Its id is the tenant's, and is all that scopes what it can reach. */
export function linkPrincipal(tenantId: string): Principal {
  return { kind: "tenant", id: tenantId, name: "The tenant", active: true, permissions: ["link.use"] };
}

export function tokenPrincipal(
  link: LinkStore,
): (db: Db, secret: string, now: Instant) => Promise<Principal | undefined> {
  return async (db, secret, now) => {
    const token = await link.tokenBySecret(db, secret);
    return token && worksAt(token, now) ? linkPrincipal(token.tenant_id) : undefined;
  };
}
