import * as z from "zod";
import { BLANK_ATTRIBUTES, CHANGE_KINDS } from "@/kernel/attributes.ts";
import { entryOf } from "@/kernel/config.ts";
import { idSchema } from "@/kernel/ids.ts";
import { STAFF_PERMISSIONS } from "@/kernel/permissions.ts";
import { reason, reasonSchema } from "@/kernel/result.ts";
import { read } from "@/kernel/templates.ts";
import type { Scope, UseCase } from "@/kernel/use_case.ts";
import { attributesOf } from "@/subsystems/entitlement/mod.ts";
import { policySetOf } from "@/subsystems/policy/mod.ts";
import { contactNow } from "./assess.ts";
import { type AboutCase, loadCase } from "./case_access.ts";
import type { ChangeKind } from "./kinds/change_kind.ts";
import { KINDS } from "./kinds/mod.ts";
import type { Stores } from "./ports.ts";

const kindRightsSchema = z.object({
  kind: z.enum(CHANGE_KINDS),
  title: z.string(),
  /** The best that a change of this kind can get, as things stand. `reasons` says why it is not `allow`. */
  outcome: z.enum(["allow", "needs_approval", "deny"]),
  reasons: z.array(reasonSchema),
  /** The policies that cannot be judged until the particulars are known. */
  limits: z.array(reasonSchema.extend({ unmet: z.enum(["deny", "approval"]) })),
});

export const rightsSchema = z.object({
  permissions: z.array(z.object({ key: z.string(), description: z.string() })),
  changes: z.array(kindRightsSchema),
});
export type Rights = z.infer<typeof rightsSchema>;

/** What the caller may do: in general or, given a case, for its account and contact. */
export function whatMayIDo(stores: Stores): UseCase<Rights> {
  return read({
    action: "rights.read",
    permission: "accounts.read",
    input: z.strictObject({ case_id: idSchema.optional() }),
    load: async (scope, { case_id }) =>
      case_id ? await loadCase(stores, scope, case_id, "work") : {} as Partial<AboutCase>,
    async answer(scope, _input, facts: Partial<AboutCase>) {
      scope.settle();
      return {
        permissions: [...new Set(scope.principal.permissions)].map((key) => ({
          key,
          description: entryOf<string>(STAFF_PERMISSIONS, key) ?? "Decide the approvals of this tier",
        })),
        changes: await Promise.all(KINDS.map((kind) => rightsFor(scope, facts, kind))),
      };
    },
  });
}

/** An expression that matches reads something that is not known yet. */
const NEEDS_THE_CHANGE = /\bchange\b(?!\.(kind|in_case)\b)/;
const NEEDS_A_SUBJECT = /\b(account|contact)\b|\bchange\b(?!\.kind\b)/;

async function rightsFor(
  scope: Scope,
  { supportCase, account }: Partial<AboutCase>,
  { kind, title, permission, duringHold }: ChangeKind,
): Promise<Rights["changes"][number]> {
  const action = `change.${kind}` as const;
  const unknown = account ? NEEDS_THE_CHANGE : NEEDS_A_SUBJECT;
  const open = (policySetOf(scope.config).governing[action] ?? [])
    .filter(({ when, require }) => unknown.test(`${when ?? ""} ${require}`));
  const decision = scope.decide(scope.config, scope.principal, {
    permission,
    supposed: true,
    unmet: account?.on_hold && !duringHold ? [reason("account_on_hold")] : [],
    attributes: {
      action,
      change: { ...BLANK_ATTRIBUTES.change, kind, in_case: !!supportCase },
      ...account && {
        account: attributesOf(scope, account),
        contact: await contactNow(scope, { supportCase: supportCase!, account }, kind),
      },
    },
  });
  // An expression can fail on the blanks that stand in for the particulars, which says nothing of a real change.
  const reasons = decision.reasons.filter(({ code }) =>
    code !== "policy_error" && !open.some(({ key }) => key === code)
  );
  const denied = reasons.some(({ code }) =>
    !decision.requirements.some((required) => required.code === code)
  );
  return {
    kind,
    title,
    outcome: denied ? "deny" : reasons.length ? "needs_approval" : "allow",
    reasons,
    limits: open.map(({ key, description, unmet }) => ({ code: key, message: description, unmet })),
  };
}
