import * as z from "zod";
import { LIMITS } from "@/kernel/limits.ts";
import { pageFields, scanPage } from "@/kernel/paging.ts";
import { read } from "@/kernel/templates.ts";
import type { UseCase } from "@/kernel/use_case.ts";
import { isReadable } from "./accounts.ts";
import type { AccountSearch } from "./ports.ts";

export const foundAccountsSchema = z.object({
  accounts: z.array(z.object({ id: z.string(), external_id: z.string(), name: z.string() })),
  next: z.string().nullable(),
});
export type FoundAccounts = z.infer<typeof foundAccountsSchema>;

export const searchTextSchema: z.ZodString = z.string().trim()
  .min(LIMITS.search_min_characters).max(LIMITS.search_max_characters);

const SPARE_MATCHES = 8;
const MOST_EXACT_MATCHES = 50;

/** Exact matches of an id, external id or email lead the first page; matches in names follow. */
export function findAccounts(search: AccountSearch): UseCase<FoundAccounts> {
  return read({
    action: "accounts.find",
    permission: "accounts.read",
    input: z.strictObject({ query: searchTextSchema, ...pageFields }),
    async answer(scope, { query, after, limit }) {
      // One order for both: the keys of exact matches sort before those of the rest.
      const { items, next } = await scanPage(scope, { after, limit }, {
        async fetch(from = "", wanted) {
          // A few to spare cost less than searching again for the sake of one hidden account.
          const count = wanted + SPARE_MATCHES;
          const [exact, like] = await Promise.all([
            search.namedExactly(scope.db, query, MOST_EXACT_MATCHES),
            search.namedLike(scope.db, query, from.startsWith("1") ? from.slice(1) : "", count),
          ]);
          return [
            ...exact.map((account) => ({ key: `0${account.id}`, account, repeat: false })),
            ...like.map((account) => ({
              key: `1${account.organization_id}`,
              account,
              repeat: exact.some(({ id }) => id === account.id),
            })),
          ].filter(({ key }) => key > from).slice(0, count);
        },
        key: ({ key }) => key,
        show: (rows) =>
          rows.map(({ account, repeat }) => !repeat && isReadable(scope, account) ? account : undefined),
      });
      const accounts = items.map(({ id, external_id, name }) => ({ id, external_id, name }));
      scope.note({ participants: accounts.map(({ id }) => id) });
      return { accounts, next };
    },
  });
}
