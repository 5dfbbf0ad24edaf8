import * as fc from "fast-check";
import assert from "node:assert/strict";
import { quotaAt } from "@/integrations/client/mod.ts";
import { DAY, plus } from "@/kernel/time.ts";
import { entitlementsAt, lapsesAt, quotaChangesAfter } from "@/subsystems/entitlement/mod.ts";
import { catalogueOf } from "@/subsystems/product/mod.ts";
import { downgrade, edited, interruption } from "@/subsystems/support/model/subscription_edit.ts";

const catalogue = catalogueOf({
  files: { "catalogue.yaml": Deno.readTextFileSync(new URL("../../config/catalogue.yaml", import.meta.url)) },
});
const PLANS = Object.keys(catalogue.plans);
const LAST_DAY = 50;

const day = (number) => plus("2030-01-01T00:00:00.000Z", number * DAY);
const between = (min, max) => fc.integer({ min, max });
const check = (...parts) => fc.assert(fc.property(...parts), { seed: 7, numRuns: 300 });
const span = (start, length) => ({
  subscription_id: "sub",
  starts_at: day(start),
  ends_at: day(start + length),
});

/** Terms of one layer: one after another, with or without gaps. */
const layer = (...sources) =>
  fc.array(fc.tuple(between(0, 3), between(1, 10), fc.constantFrom(...PLANS), fc.constantFrom(...sources)), {
    maxLength: 3,
  }).map((parts) => {
    let end = 0;
    return parts.map(([gap, length, plan, source]) => ({
      ...span((end += gap + length) - length, length),
      plan,
      source,
    }));
  });
const held = (keys, make, maxLength = 4) =>
  fc.array(fc.tuple(between(0, 25), between(1, 15), fc.constantFrom(...keys), between(1, 50)), {
    maxLength,
  })
    .map((all) =>
      all.map(([start, length, key, quota], id) => ({
        ...span(start, length),
        id: `${id}`,
        ...make(key, quota),
      }))
    );

const accounts = fc.record({
  changed_at: fc.constant(day(0)),
  on_hold: fc.nat(9).map((number) => number === 0),
  subscription: fc.option(between(1, 40), { freq: 2 })
    .map((end) => ({ id: "sub", starts_at: day(0), ends_at: end && day(end) })),
  terms: fc.tuple(layer("free", "payment", "contract"), layer("trial", "courtesy")).map((both) =>
    both.flat()
  ),
  addons: held(Object.keys(catalogue.addons), (addon) => ({ addon, quantity: 1 })),
  grants: held(Object.keys(catalogue.features), (feature, quota) => ({
    feature,
    quota: catalogue.features[feature].metered ? quota : null,
  }), 12),
});

const runs = (at) => ({ starts_at, ends_at }) => starts_at <= at && !(ends_at && ends_at <= at);
const rankAt = (account, at) =>
  Math.max(-1, ...account.terms.filter(runs(at)).map(({ plan }) => PLANS.indexOf(plan)));

/** The rules as the manual states them, sharing no code with the product. */
function expectedQuotas(account, at) {
  if (account.on_hold || !runs(at)(account.subscription) || rankAt(account, at) < 0) return {};
  const quotas = {};
  for (
    const included of [
      catalogue.plans[PLANS[rankAt(account, at)]].features,
      ...account.addons.filter(runs(at)).map(({ addon }) => catalogue.addons[addon].features),
      ...account.grants.filter(runs(at)).map(({ feature, quota }) => ({ [feature]: quota ?? true })),
    ]
  ) {
    for (const [feature, amount] of Object.entries(included)) {
      const unlimited = amount === "unlimited" || quotas[feature] === "unlimited";
      quotas[feature] = amount === true ? null : unlimited ? "unlimited" : (quotas[feature] ?? 0) + amount;
    }
  }
  return quotas;
}

Deno.test("entitlements are the highest running plan plus add-ons and grants, to the millisecond", () => {
  check(accounts, between(1, 30), fc.constantFrom(-1, 0, 1), (account, number, offset) => {
    const at = plus(day(number), offset);
    const quotas = Object.entries(entitlementsAt(catalogue, account, at)).map((
      [key, { quota }],
    ) => [key, quota]);
    assert.deepEqual(Object.fromEntries(quotas), expectedQuotas(account, at));
    assert.equal(lapsesAt(account, at).length > 0, quotas.length === 0);
  });
});

Deno.test("a feature's end is the first instant without it", () => {
  check(accounts, between(0, 20), (account, today) => {
    for (const [feature, { until }] of Object.entries(entitlementsAt(catalogue, account, day(today)))) {
      let end = today;
      while (feature in expectedQuotas(account, day(end))) end++;
      assert.equal(until, day(end));
    }
  });
});

const copyOf = (account, at) => ({
  entitlements: entitlementsAt(catalogue, account, at),
  quota_changes: quotaChangesAfter(catalogue, account, at),
});

Deno.test("a tenant's copy gives the quotas of every later day", () => {
  check(accounts, between(0, 20), (account, today) => {
    const copy = copyOf(account, day(today));
    for (let number = today; number < LAST_DAY; number++) {
      for (const feature in catalogue.features) {
        const quota = expectedQuotas(account, day(number))[feature] ?? 0;
        assert.equal(
          quotaAt(copy, feature, Date.parse(day(number))),
          quota === "unlimited" ? Infinity : quota,
        );
      }
    }
  });
});

Deno.test("a copy foresees a hundred ends of grants, and then counts none", () => {
  const copy = copyOf({
    changed_at: day(0),
    subscription: { id: "sub", starts_at: day(0), ends_at: null },
    terms: [{ ...span(0, 500), plan: "pro", source: "payment" }],
    addons: [],
    grants: Array.from(
      { length: 150 },
      (_, index) => ({ ...span(0, index + 1), feature: "seats", quota: 1 }),
    ),
  }, day(0));
  const seats = [0, 100, 101, 499, 500].map((number) => quotaAt(copy, "seats", Date.parse(day(number))));
  assert.deepEqual(seats, [175, 75, 25, 25, 0]);
});

function assertLayersDoNotOverlap({ terms }, at) {
  const layers = terms.filter(runs(at)).map(({ source }) => ["trial", "courtesy"].includes(source));
  assert.equal(new Set(layers).size, layers.length);
}

Deno.test("a trial gives its plan for its days, and leaves every other day as it was", () => {
  check(accounts, between(0, 20), between(1, 14), (account, start, length) => {
    const trial = { ...span(start, length), plan: PLANS.at(-1), source: "trial" };
    const after = edited(account, interruption(account, trial));
    for (let number = 0; number < LAST_DAY; number++) {
      const at = day(number);
      assertLayersDoNotOverlap(after, at);
      assert.equal(rankAt(after, at), runs(at)(trial) ? PLANS.length - 1 : rankAt(account, at));
    }
  });
});

Deno.test("a downgrade lands on its plan, rewrites no past day, and never raises or uncovers a later one", () => {
  check(accounts, between(0, 20), between(0, PLANS.length - 2), (account, today, rank) => {
    fc.pre(rankAt(account, day(today)) > rank && runs(day(today))(account.subscription));
    const after = edited(account, downgrade(catalogue, account, PLANS[rank], day(today)));
    assert.equal(rankAt(after, day(today)), rank);
    for (let number = 0; number < LAST_DAY; number++) {
      const [was, is] = [rankAt(account, day(number)), rankAt(after, day(number))];
      assertLayersDoNotOverlap(after, day(number));
      assert.ok(
        number < today ? is === was : is <= was && is >= Math.min(was, rank),
        `day ${number}: ${was} to ${is}`,
      );
    }
  });
});
