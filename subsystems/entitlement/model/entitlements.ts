import * as z from "zod";
import type { AccountAttributes } from "@/kernel/attributes.ts";
import { type Reason, reason } from "@/kernel/result.ts";
import { earlierEnd, type Instant } from "@/kernel/time.ts";
import { type Catalogue, type Included, nameIn, rankOf } from "@/subsystems/product/mod.ts";
import {
  type AccountFacts,
  effectiveInstant,
  type Grant,
  interrupts,
  runningAt,
  type Term,
} from "./facts.ts";

/** Null where the feature is not metered. */
const quotaSchema = z.union([z.int(), z.literal("unlimited"), z.null()]);
const untilSchema = z.iso.datetime().nullable();

const sourceSchema = z.union([
  z.object({ kind: z.enum(["plan", "addon"]), key: z.string(), quota: quotaSchema, until: untilSchema }),
  z.object({ kind: z.literal("grant"), id: z.string(), quota: quotaSchema, until: untilSchema }),
]);

/** By feature. The outer `until` is when the feature itself ends. A feature that is not held is absent. */
export const entitlementsSchema = z.record(
  z.string(),
  z.object({ quota: quotaSchema, until: untilSchema, sources: z.array(sourceSchema) }),
);

export type Quota = z.infer<typeof quotaSchema>;
export type Source = z.infer<typeof sourceSchema>;
export type Entitlements = z.infer<typeof entitlementsSchema>;

/** A trial or courtesy term interrupts the standing one, unless that has since risen to its plan or above. */
export function coveringTermAt(
  catalogue: Catalogue,
  account: AccountFacts,
  instant: Instant,
): Term | undefined {
  const [first, second] = runningAt(account, account.terms, instant);
  if (!first || !second) return first;
  const [over, standing] = interrupts(first) ? [first, second] : [second, first];
  return rankOf(catalogue, over.plan) > rankOf(catalogue, standing.plan) ? over : standing;
}

/** Every reason why the account is entitled to nothing. Empty if it is entitled to something. */
export function lapsesAt(account: AccountFacts, instant: Instant): Reason[] {
  const at = effectiveInstant(account, instant);
  const reasons = account.on_hold ? [reason("account_on_hold")] : [];
  const ended = account.subscription?.ends_at;
  if (!account.subscription) reasons.push(reason("no_subscription"));
  else if (ended && ended <= at) {
    reasons.push(
      reason("subscription_canceled", `The subscription was canceled, and ended on ${ended}.`),
    );
  } else if (runningAt(account, account.terms, at).length === 0) {
    const last = lastEndedTerm(account, at)?.ends_at;
    reasons.push(reason("no_covering_term", last ? `The last term ended on ${last}.` : undefined));
  }
  return reasons;
}

/** The one function that says what an account has. */
export function entitlementsAt(catalogue: Catalogue, account: AccountFacts, instant: Instant): Entitlements {
  const at = effectiveInstant(account, instant);
  const entitlements: Entitlements = {};
  for (const [feature, sources] of sourcesAt(catalogue, account, at)) {
    entitlements[feature] = { quota: totalOf(sources), until: null, sources };
  }
  // A feature outlasts any one source, as when a renewal follows, so its end is the first moment without any.
  const outline = account.grants.length > 1 ? { ...account, grants: unbrokenRuns(account) } : account;
  for (const end of turningPointsAfter(outline, at)) {
    const held = sourcesAt(catalogue, outline, end);
    for (const feature in entitlements) if (!held.has(feature)) entitlements[feature]!.until ??= end;
  }
  return entitlements;
}

/** The quota of each feature that is held. */
export function quotasAt(catalogue: Catalogue, account: AccountFacts, instant: Instant): Map<string, Quota> {
  const held = sourcesAt(catalogue, account, effectiveInstant(account, instant));
  return new Map(held.entries().map(([feature, sources]) => [feature, totalOf(sources)]));
}

/** The current subscription's grants, with those of one feature that touch or overlap as one. Quotas are lost. */
function unbrokenRuns({ grants, subscription }: AccountFacts): Grant[] {
  const runs: Grant[] = [];
  const latest = new Map<string, Grant>();
  const current = grants.filter(({ subscription_id }) => subscription_id === subscription?.id);
  for (const grant of current.sort((a, b) => a.starts_at < b.starts_at ? -1 : 1)) {
    const run = latest.get(grant.feature);
    if (!run || run.ends_at < grant.starts_at) {
      runs.push({ ...grant });
      latest.set(grant.feature, runs.at(-1)!);
    } else if (run.ends_at < grant.ends_at) run.ends_at = grant.ends_at;
  }
  return runs;
}

/** What policies know of an account. One that has lapsed keeps its last plan, and so stays as hidden as it was. */
export function accountAttributesAt(
  catalogue: Catalogue,
  account: AccountFacts,
  instant: Instant,
): AccountAttributes {
  const term = coveringTermAt(catalogue, account, instant) ??
    lastHeldTerm(catalogue, account, effectiveInstant(account, instant)) ?? account.terms.at(-1);
  return { id: account.id, plan: term?.plan ?? "", on_hold: account.on_hold };
}

function sourcesAt(catalogue: Catalogue, account: AccountFacts, at: Instant): Map<string, Source[]> {
  const sources = new Map<string, Source[]>();
  const term = account.on_hold ? undefined : coveringTermAt(catalogue, account, at);
  if (!term) return sources;

  const until = (end: Instant | null): Instant | null => earlierEnd(end, account.subscription!.ends_at);
  const add = (feature: string, source: Source): void => {
    if (!sources.get(feature)?.push(source)) sources.set(feature, [source]);
  };
  const include = (
    kind: "plan" | "addon",
    key: string,
    features: Included = {},
    end: Instant | null,
    quantity = 1,
  ): void => {
    for (const feature in features) {
      const amount = features[feature]!;
      const quota = amount === true ? null : amount === "unlimited" ? amount : amount * quantity;
      add(feature, { kind, key, quota, until: until(end) });
    }
  };
  include("plan", term.plan, catalogue.plans[term.plan]?.features, term.ends_at);
  for (const { addon, ends_at, quantity } of runningAt(account, account.addons, at)) {
    include("addon", addon, catalogue.addons[addon]?.features, ends_at, quantity);
  }
  for (const { id, feature, quota, ends_at } of runningAt(account, account.grants, at)) {
    const metered = catalogue.features[feature]?.metered;
    add(feature, { kind: "grant", id, quota: metered ? quota ?? 0 : null, until: until(ends_at) });
  }
  return sources;
}

/** Every later instant at which the account's entitlements can change with no write, earliest first. */
export function turningPointsAfter(account: AccountFacts, instant: Instant): Instant[] {
  const at = effectiveInstant(account, instant);
  const points: Instant[] = [];
  for (const interval of [account.subscription, ...account.terms, ...account.addons, ...account.grants]) {
    if (interval && interval.starts_at > at) points.push(interval.starts_at);
    if (interval?.ends_at && interval.ends_at > at) points.push(interval.ends_at);
  }
  return points.sort();
}

function totalOf(sources: Source[]): Quota {
  return sources.map(({ quota }) => quota).reduce(addQuotas);
}

function addQuotas(first: Quota, second: Quota): Quota {
  if (first === null || second === null) return null;
  return first === "unlimited" || second === "unlimited" ? "unlimited" : first + second;
}

/** The term that counted last. A cancellation cuts a term short without moving the term's own end. */
function lastHeldTerm(catalogue: Catalogue, account: AccountFacts, at: Instant): Term | undefined {
  const cutOff = earlierEnd(account.subscription?.ends_at ?? null, at)!;
  const lasted = (term: Term): number => Date.parse(earlierEnd(term.ends_at, cutOff)!);
  return account.terms
    .filter(({ starts_at }) => starts_at <= cutOff)
    .sort((a, b) => lasted(a) - lasted(b) || rankOf(catalogue, a.plan) - rankOf(catalogue, b.plan))
    .at(-1);
}

function lastEndedTerm(account: AccountFacts, at: Instant): Term | undefined {
  return account.terms.findLast(({ ends_at }) => ends_at !== null && ends_at <= at);
}

/** "Pro plan", "Analytics add-on" or "Grant". */
export function sourceName(catalogue: Catalogue, source: Source): string {
  if (source.kind === "grant") return "Grant";
  return source.kind === "plan"
    ? `${nameIn(catalogue.plans, source.key)} plan`
    : `${nameIn(catalogue.addons, source.key)} add-on`;
}
