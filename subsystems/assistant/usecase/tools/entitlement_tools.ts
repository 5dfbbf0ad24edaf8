import * as z from "zod";
import { idSchema, keySchema } from "@/kernel/ids.ts";
import { emailSchema } from "@/kernel/input.ts";
import { Refusal, refuse } from "@/kernel/result.ts";
import { machine } from "@/kernel/templates.ts";
import { memberStore } from "@/subsystems/access/mod.ts";
import { entitlements } from "@/subsystems/entitlement/mod.ts";
import { catalogueOf, nameIn } from "@/subsystems/product/mod.ts";
import { explanations, loadCase, supportStores } from "@/subsystems/support/mod.ts";
import { entitlementsView, explanationView } from "../../model/entitlement_views.ts";
import { type Tool, tool } from "./tool.ts";

const listEntitlements = tool({
  name: "list_entitlements",
  command: "entitlements",
  title: "What the account has",
  description: "List all that the account has now: its plan, features, quotas, and grants with their ids.",
  needs: "account",
  permission: "accounts.read",
  fields: z.strictObject({}),
  async run(call, _fields, { account_id }) {
    const list = await entitlements.list(call, { account_id });
    if (list instanceof Refusal) return list;
    return { result: list, view: entitlementsView(catalogueOf(call.config), list) };
  },
});

const checkEntitlement = tool({
  name: "check_entitlement",
  command: "check",
  title: "Check one feature",
  description: "Say whether the account has one feature and, if not, why not and what would give it.",
  needs: "account",
  permission: "accounts.read",
  fields: z.strictObject({ feature: keySchema.describe("The feature's key.") }),
  async run(call, { feature }, { account_id }) {
    const explained = await explanations.feature(call, { account_id, feature });
    if (explained instanceof Refusal) return explained;
    const catalogue = catalogueOf(call.config);
    const title = `${explained.allowed ? "Has" : "Does not have"} ${nameIn(catalogue.features, feature)}`;
    return { result: { ...explained }, view: explanationView(catalogue, title, explained) };
  },
});

/** The address goes to the explanation, which is recorded, and never to the model. */
const contactEmail = machine({
  action: "case.read_contact",
  permission: "cases.work",
  input: z.strictObject({ case_id: idSchema }),
  load: (scope, { case_id }) => loadCase(supportStores, scope, case_id, "work"),
  async answer({ db }, _input, { supportCase: { contact_id: id }, account }) {
    const contact = id && account ? await memberStore.find(db, account.id, { id }) : undefined;
    return contact?.email ??
      refuse("no_contact", "Give the person's email, or choose the case's contact first.");
  },
});

const explainAccess = tool({
  name: "explain_access",
  command: "why",
  title: "Why a person can or cannot",
  description: "Explain why one of the customer's people can or cannot do something.",
  needs: "account",
  permission: "accounts.read",
  fields: z.strictObject({
    email: emailSchema.optional().describe("The person's email. Leave it out for the case's contact."),
    operation: keySchema.describe("What they are trying to do."),
  }),
  async run(call, { email: given, operation }, { case_id, account_id }) {
    const email = given ?? await contactEmail(call, { case_id });
    if (email instanceof Refusal) return email;
    const explained = await explanations.access(call, { account_id, email, operation });
    if (explained instanceof Refusal) return explained;
    const catalogue = catalogueOf(call.config);
    const words = catalogue.features[explained.feature]!.operations[operation];
    const title = `${given ? "This person" : "The contact"} ${explained.allowed ? "can" : "cannot"} ${words}`;
    return { result: { operation, ...explained }, view: explanationView(catalogue, title, explained) };
  },
});

export const ENTITLEMENT_TOOLS: readonly Tool[] = [listEntitlements, checkEntitlement, explainAccess];
