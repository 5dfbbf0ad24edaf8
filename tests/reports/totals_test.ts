import assert from "node:assert/strict";
import * as fc from "fast-check";
import { callAs } from "@/app/system.ts";
import { reports } from "@/subsystems/reporting/mod.ts";
import { DIRECT_ACTIONS } from "@/subsystems/reporting/model/direct_actions.ts";
import { startInstance } from "../support/instance.ts";

const REASONS = ["Audit due", " audit  DUE", ..."abcdefghijkl"];
const sum = (rows, amountOf) => rows.reduce((total, row) => total + amountOf(row), 0);
const plain = (label) => label.toLowerCase().replace(/\s+/g, " ").trim();

/** Ties may fall either way, so it checks each named total, the order, and that the tail loses nothing. */
function assertTally(tally, rows, labelOf, amountOf = () => 1) {
  const groups = Map.groupBy(rows, (row) => plain(labelOf(row)));
  const totals = [...groups.values()].map((group) => sum(group, amountOf)).sort((a, b) => b - a);
  const named = groups.size > 10 ? tally.slice(0, 9) : tally;
  assert.deepEqual(named.map(({ total }) => total), groups.size > 10 ? totals.slice(0, 9) : totals);
  for (const { label, total } of named) assert.equal(total, sum(groups.get(plain(label)), amountOf));
  if (groups.size > 10) {
    assert.deepEqual(tally.slice(9), [{
      label: `${groups.size - 9} others`,
      total: sum(totals.slice(9), Number),
    }]);
  }
}

const gift = fc.record({
  account: fc.constantFrom("alder", "birch", "hazel", "oak"),
  hour: fc.integer({ min: -24, max: 120 }),
  days: fc.integer({ min: 1, max: 4 }),
  feature: fc.constantFrom("sso", "analytics", "seats"),
  reason: fc.constantFrom(...REASONS),
  giver: fc.constantFrom("rep1", "rep2", "supervisor2"),
  how: fc.constantFrom("imported", "direct", "approved", "denied", "expired"),
  seconds: fc.oneof(fc.constantFrom(59, 60, 299, 300, 3600, 86_400), fc.nat(200_000)),
});

function store(app, year, gifts) {
  const rows = gifts.map((one, n) => ({ ...one, id: `${year}_${n}` }));
  return app.sql`
    with given as (
      select g.*, a.id as account_id, s.id as subscription_id, e.id as employee_id,
        make_timestamptz(${year}, 1, 1, 0, 0, 0, 'UTC') + hour * interval '1 hour' as at
      from jsonb_to_recordset(${app.sql.json(rows)})
        as g (id text, account text, hour int, days int, feature text, reason text, giver text, how text, seconds int)
      join accounts a on external_id = account join subscriptions s on s.account_id = a.id
      join employees e on email = giver || '@demo.example'
    ), granted as (
      insert into grants (id, account_id, subscription_id, feature, reason, granted_by, starts_at, ends_at, change_id)
      select id, account_id, subscription_id, feature, reason, employee_id, at, ends_at,
        case when how <> 'imported' then id end
      from given, lateral (select at + days * interval '1 day' as ends_at) ending where how not in ('denied', 'expired')
    ), changed as (
      insert into change_requests (
        id, account_id, kind, fields, reason, summary, diff, preview, bound_version, prepared_by, prepared_at, status,
        confirmed_by, confirmation, effect, settled_at
      )
      select id, account_id, 'grant', '{}', reason, '', '[]', '{}', 1, employee_id, at,
        case how when 'denied' then 'refused' when 'expired' then how else 'applied' end, employee_id,
        jsonb_build_object(
          'attributes', jsonb_build_object('feature', feature, 'days', days, 'quota', 0),
          'answer', jsonb_build_object('status', case how when 'direct' then 'applied' else 'awaiting_approval' end)
        ),
        case when how in ('direct', 'approved') then '{}'::jsonb end, at
      from given where how <> 'imported'
    )
    insert into approvals (id, change_id, requirements, requested_at, expires_at, status, decided_by, decided_at)
    select id, id, '[]', at, at + interval '3 days', how, case when how <> 'expired' then employee_id end,
      case when how <> 'expired' then at + seconds * interval '1 second' end
    from given where how not in ('imported', 'direct')`;
}

Deno.test("every total is what the rows that its reader may see add up to", async () => {
  await using app = await startInstance();
  const [{ id }] = await app.sql`select id from employees where email = 'supervisor1@demo.example'`;
  let year = 2200;

  async function check(gifts, level) {
    const position = { level, department: "support", function: "supervisor" };
    const reader = { kind: "employee", id, active: true, permissions: ["reports.read"], position };
    const call = await callAs(app.system, reader, "web");
    const open = (name) => reports[name](call, { from: `${year}-01-01`, to: `${year}-01-04` });
    const within = (hour) => hour >= 0 && hour < 96;
    const seen = gifts.filter(({ account }) => level > 1 || account !== "hazel");
    const applied = seen.filter(({ how }) => !["denied", "expired"].includes(how));
    const daysOf = ({ days }) => days;

    const given = await open("given");
    const due = applied.filter(({ hour }) => within(hour));
    assert.deepEqual([given.count, given.rows.length], [due.length, due.length]);
    assert.equal(given.summary.days, sum(due, daysOf));
    assert.equal(given.summary.days_approved, sum(due.filter(({ how }) => how === "approved"), daysOf));
    assert.equal(given.summary.accounts, new Set(due.map(({ account }) => account)).size);
    assertTally(given.summary.by_reason, due, ({ reason }) => reason, daysOf);
    assertTally(given.summary.by_giver, given.rows, ({ giver }) => giver, daysOf);
    assertTally(given.summary.by_feature, given.rows, ({ what }) => what, daysOf);

    const ending = await open("ending");
    const lastDays = applied.map(({ hour, days }) => hour + 24 * days).filter(within).map((hour) =>
      hour / 24 | 0
    );
    assert.equal(ending.count, lastDays.length);
    assert.deepEqual(
      ending.summary.by_day.map(({ total }) => total),
      [0, 1, 2, 3].map((day) => lastDays.filter((last) => last === day).length),
    );
    assertTally(ending.summary.by_feature, ending.rows, ({ feature }) => feature);

    const { count, rows, summary } = await open("waits");
    const asked = seen.filter(({ hour, how }) => within(hour) && !["imported", "direct"].includes(how));
    const waits = asked.filter(({ how }) => how !== "expired").map(({ seconds }) => seconds / 60 | 0)
      .sort((a, b) => a - b);
    assert.deepEqual([count, summary.expired], [asked.length, asked.length - waits.length]);
    assert.deepEqual(
      [summary.median, summary.ninth_decile],
      [0.5, 0.9].map((share) => waits[Math.ceil(waits.length * share) - 1] ?? null),
    );
    const bandOf = (minutes) => [5, 60, 240, 1440, Infinity].findIndex((end) => minutes < end);
    assert.deepEqual(
      summary.by_wait.map(({ total }) => total),
      [0, 1, 2, 3, 4].map((band) => waits.filter((minutes) => bandOf(minutes) === band).length),
    );
    assertTally(summary.by_decider, rows.filter(({ decider }) => decider), ({ decider }) => decider);
  }

  const property = fc.asyncProperty(fc.array(gift, { maxLength: 50, size: "max" }), async (gifts) => {
    await store(app, ++year, gifts);
    for (const level of [1, 2]) await check(gifts, level);
  });
  await fc.assert(property, { seed: 85, numRuns: 12, endOnFailure: true, examples: [[[]]] });

  const [{ body }] = await app.sql`select pg_get_functiondef('is_direct'::regproc) as body`;
  assert.deepEqual(new Set(body.match(/(?<=')\w+\.\w+(?=')/g)), new Set(Object.keys(DIRECT_ACTIONS)));
});
