import * as z from "zod";
import { LIMITS } from "@/kernel/limits.ts";
import { read } from "@/kernel/templates.ts";
import type { UseCase } from "@/kernel/use_case.ts";
import { accountSearch, isReadable } from "@/subsystems/entitlement/mod.ts";
import { ticketSchema } from "../model/case.ts";
import { type ListedCase, pageOfCases } from "./case_lists.ts";
import type { DeskStore } from "./desk_ports.ts";

const MOST_MATCHES = 50;
const CASES_SHOWN = 5;

export interface Opening {
  account: { id: string; name: string } | null;
  /** The link named an account that is missing or hidden, or a person who belongs to several. */
  unknown: boolean;
  ticket: string;
  /** So that nobody opens a second case for one request by mistake. */
  cases: ListedCase[];
}

/** What a link would open a case on. `account` is an id, an external id or a person's email. */
export function previewOpening(desk: DeskStore): UseCase<Opening> {
  return read({
    action: "case.preview_opening",
    permission: "cases.work",
    input: z.strictObject({
      account: z.string().trim().max(LIMITS.search_max_characters).optional(),
      ticket: ticketSchema.optional(),
    }),
    async answer(scope, { account: named, ticket = "" }) {
      const found = named ? await accountSearch.namedExactly(scope.db, named, MOST_MATCHES) : [];
      const [account, another] = found.filter((one) => isReadable(scope, one));
      if (!account || another) return { account: null, unknown: !!named, ticket, cases: [] };
      scope.note({ subject: account.id });
      scope.settle();
      const { cases } = await pageOfCases(desk, scope, { account_id: account.id }, { limit: CASES_SHOWN });
      return { account: { id: account.id, name: account.name }, unknown: false, ticket, cases };
    },
  });
}
