import assert from "node:assert/strict";
import { firstMatches, LONGEST_WALK } from "@/adapters/database/search.ts";
import { accountSearch } from "@/subsystems/entitlement/mod.ts";
import { findCases } from "@/subsystems/support/infra/case_search.ts";
import { startInstance } from "../support/instance.ts";

/** Enough for a list to be long: a word is then either walked for or looked up. */
const COUNT = 2200;
const nameOf = (n) =>
  [`Firm ${n}`, n % 7 ? "" : "Common", n % 700 ? "" : "Rare 東芝社 5%", n < 4 || n > COUNT - 4 ? "Ends" : ""]
    .join(" ");
/** Each has a word that no sample holds, beside one that is common. */
const MIXED = ["firm 1400 common rare", "firm 1399", "common 1400", "1400 firm", "firm 1400 rare", "irm 140"];
const key = (n) => String(n).padStart(5, "0");

Deno.test("searches of long lists find exactly the rows that hold the text", async (test) => {
  await using app = await startInstance();
  const { db } = app.system.runtime;
  const rows = Array.from({ length: COUNT }, (_, n) => ({ key: key(n), name: nameOf(n) }));
  await app.sql`
    with given as (select * from jsonb_to_recordset(${app.sql.json(rows)}) as given (key text, name text)),
    named as (insert into organizations (id, name) select 'org_' || key, name from given)
    insert into accounts (id, organization_id, external_id, created_at, changed_at)
    select 'acc_' || key, 'org_' || key, 'x' || key, now(), now() from given`;
  await app.sql`
    insert into cases (id, assignee_id, account_id, opened_at)
    select 'case_' || substr(a.id, 5), e.id, a.id, now() from accounts a, employees e
    where a.external_id like 'x0%' and e.email = 'rep1@demo.example'`;
  const holding = (text) =>
    rows.filter(({ name }) => name.toLowerCase().includes(text)).map(({ key }) => key);
  async function paged(fetch) {
    const all = [];
    for (let page; !page || page.length === 100;) all.push(...page = await fetch(all.at(-1), 100));
    return all.map((id) => id.split("_")[1]).filter((key) => key.length === 5);
  }
  const accounts = (text) =>
    paged(async (after, count) =>
      (await accountSearch.namedLike(db, text, after, count)).map(({ organization_id }) => organization_id)
    );
  const cases = (query) =>
    paged(async (before, count) => (await findCases(db, { query }, before, count)).map(({ id }) => id));

  await test.step("accounts", async () => {
    for (
      const text of ["common", "rare", "ends", "absent", "mm", "東芝", "5%", "%%", "m 21", "10", ...MIXED]
    ) {
      assert.deepEqual(await accounts(text), holding(text), text);
    }
  });

  await test.step("cases", async () => {
    for (const text of ["common", "rare", "ends", "absent", " 5%", "%%%", "m 21", ...MIXED]) {
      assert.deepEqual(await cases(text), holding(text).reverse(), text);
    }
  });

  await test.step("a match that lies beyond the longest walk is still found", async () => {
    const ids = [1, 2, LONGEST_WALK + 1];
    const list = app.sql`
      select * from (
        select id, (id = any(${ids}::int[]))::text as words from generate_series(1, ${ids[2]}::int) id
      ) numbers`;
    const lookUp = (_clue, matches) => app.sql`${list} where ${matches}`;
    const found = await firstMatches(db, { folded: app.sql`'true'::text`, list, lookUp }, 5);
    assert.deepEqual(found.map(({ id }) => id), ids);
  });

  await test.step("a case is found by what its ticket and its account are called now", async () => {
    await app.sql`update organizations set name = 'Renamed' where id = 'org_00700'`;
    await app.sql`update cases set ticket = 'T9' where id = 'case_00701'`;
    assert.deepEqual(await cases("renamed"), ["00700"]);
    assert.deepEqual(await cases("rare"), ["02100", "01400", "00000"]);
    assert.deepEqual([await cases("t9"), await cases("ra")], [["00701"], []]);
  });
});
