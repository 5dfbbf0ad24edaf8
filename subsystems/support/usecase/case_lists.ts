import * as z from "zod";
import { idSchema } from "@/kernel/ids.ts";
import { LIMITS } from "@/kernel/limits.ts";
import { pageFields, type PageRequest, scanPage } from "@/kernel/paging.ts";
import { holds } from "@/kernel/principal.ts";
import { reason } from "@/kernel/result.ts";
import { read } from "@/kernel/templates.ts";
import type { Scope, UseCase } from "@/kernel/use_case.ts";
import { isReadable, loadAccount } from "@/subsystems/entitlement/mod.ts";
import { caseFindings } from "../model/case.ts";
import { loadCase } from "./case_access.ts";
import type { CaseFilter, DeskStore } from "./desk_ports.ts";
import type { CaseRow, Stores } from "./ports.ts";

const namedSchema = z.object({ id: z.string(), name: z.string() });

export const listedCaseSchema = z.object({
  id: z.string(),
  number: z.int(),
  ticket: z.string().nullable(),
  summary: z.string().nullable(),
  opened_at: z.iso.datetime(),
  closed_at: z.iso.datetime().nullable(),
  assignee: namedSchema,
  account: namedSchema.nullable(),
  waiting: z.enum(["awaiting_confirmation", "awaiting_approval"]).nullable()
    .describe("The status of a change that waits in the case. One to confirm goes before one to approve."),
  readable: z.boolean().describe("Whether the caller may read the case's conversation."),
});
export const caseListSchema = z.object({ cases: z.array(listedCaseSchema), next: z.string().nullable() });

export type ListedCase = z.infer<typeof listedCaseSchema>;
export type CaseList = z.infer<typeof caseListSchema>;

export function listed({ principal }: Scope, supportCase: CaseRow): ListedCase {
  const assignee = { id: supportCase.assignee_id, name: supportCase.assignee_name };
  const readable = holds(principal, "cases.work") && !caseFindings(supportCase, principal, "read").length;
  return listedCaseSchema.parse({ ...supportCase, assignee, readable });
}

/** The newest first. A case whose subject is hidden from the caller is left out, even their own. */
export async function pageOfCases(
  desk: DeskStore,
  scope: Scope,
  filter: CaseFilter,
  page: PageRequest,
): Promise<CaseList> {
  const { items, next } = await scanPage(scope, page, {
    fetch: (before, count) => desk.cases(scope.db, filter, before, count),
    key: ({ id }) => id,
    show: (rows) =>
      rows.map((row) => !row.account || isReadable(scope, row.account) ? listed(scope, row) : undefined),
  });
  return { cases: items, next };
}

export function listCases(desk: DeskStore): UseCase<CaseList> {
  return read({
    action: "cases.list",
    permission: "cases.work",
    input: z.strictObject({
      whose: z.enum(["mine", "team"]).default("mine"),
      status: z.enum(["open", "closed", "all"]).default("all"),
      query: z.string().trim().max(LIMITS.search_max_characters).optional(),
      ...pageFields,
    }),
    load: ({ principal }, { whose }) => ({
      about: {
        unmet: whose === "team" && !holds(principal, "cases.oversee") ? [reason("permission_missing")] : [],
      },
    }),
    answer(scope, { whose, status, query, ...page }) {
      scope.settle();
      return pageOfCases(desk, scope, {
        assignee_id: whose === "mine" ? scope.principal.id : undefined,
        closed: status === "all" ? undefined : status === "closed",
        query,
      }, page);
    },
  });
}

/** Cases are part of an account's history: whoever may read the account may read their summaries. */
export function listCasesOfAccount(desk: DeskStore): UseCase<CaseList> {
  return read({
    action: "cases.of_account",
    permission: "accounts.read",
    input: z.strictObject({ account_id: idSchema, ...pageFields }),
    load: (scope, { account_id }) => loadAccount(scope, account_id),
    answer(scope, { account_id, ...page }) {
      scope.settle();
      return pageOfCases(desk, scope, { account_id }, page);
    },
  });
}

export function getCase(stores: Stores): UseCase<ListedCase> {
  return read({
    action: "case.read",
    permission: "cases.work",
    input: z.strictObject({ case_id: idSchema }),
    load: (scope, { case_id }) => loadCase(stores, scope, case_id, "read"),
    answer: (scope, _input, { supportCase }) => listed(scope, supportCase),
  });
}
