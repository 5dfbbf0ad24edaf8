import { BLANK_ATTRIBUTES, type ChangeKindName, type ContactAttributes } from "@/kernel/attributes.ts";
import type { Decision } from "@/kernel/decision.ts";
import type { Principal } from "@/kernel/principal.ts";
import { type Reason, reason, Refusal } from "@/kernel/result.ts";
import type { Scope } from "@/kernel/use_case.ts";
import { memberStore, rolesOf } from "@/subsystems/access/mod.ts";
import { attributesOf } from "@/subsystems/entitlement/mod.ts";
import { contactAttributesAt } from "../model/case.ts";
import { type ChangeRequest, staleness } from "../model/change.ts";
import type { Setting } from "./change_access.ts";
import type { Plan } from "./kinds/change_kind.ts";
import { kindNamed } from "./kinds/mod.ts";

export async function contactNow(
  scope: Scope,
  { supportCase, account }: Setting,
  kind: ChangeKindName,
): Promise<ContactAttributes> {
  const id = supportCase?.contact_id;
  const contact = id ? await memberStore.find(scope.db, account.id, { id }) : undefined;
  return contactAttributesAt(rolesOf(scope.config), supportCase, contact, kind, scope.now);
}

/** Plans a stored change again. Gives the plan if it is still the one that was previewed, and otherwise what moved. */
export async function replan(
  scope: Scope,
  { account }: Setting,
  change: ChangeRequest,
): Promise<{ plan: Plan } | { stale: Reason }> {
  const plan = await kindNamed(change.kind).plan(scope, account, change.fields);
  if (plan instanceof Refusal) {
    return { stale: reason("stale", `This can no longer be done. ${plan.message}`) };
  }
  const stale = staleness(change, { version: plan.version ?? account.version, diff: plan.diff });
  return stale ? { stale } : { plan };
}

interface Proposed {
  by: Principal;
  kind: ChangeKindName;
  plan: Plan;
  contact: ContactAttributes;
  approved?: string[];
}

/** The decision on a change itself. Its preview, its confirmation and its re-run after approval all ask here. */
export function decideChange(scope: Scope, { supportCase, account }: Setting, proposed: Proposed): Decision {
  const { by, kind, plan, contact, approved } = proposed;
  const { permission, duringHold } = kindNamed(kind);
  return scope.decide(scope.config, by, {
    permission,
    unmet: account.on_hold && !duringHold ? [reason("account_on_hold")] : [],
    attributes: {
      action: `change.${kind}`,
      account: attributesOf(scope, account),
      contact,
      change: { ...BLANK_ATTRIBUTES.change, ...plan.attributes, kind, in_case: supportCase !== null },
      ...approved && { approved },
    },
  });
}
