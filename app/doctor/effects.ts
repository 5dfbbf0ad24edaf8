import type { ChangeKindName } from "@/kernel/attributes.ts";
import type { Invariant } from "./invariant.ts";

const END = "(c.effect->>'ends_at')::timestamptz";
const DAYS = "(c.fields->>'days')::int * interval '24 hours'";

/**
 * Holds where an import, billing or the provider's API may have written to an account at or after an instant. An
 * import has one record for all of its accounts, so it could have written to any.
 */
function writtenFromOutside(accountId: string, file: "accounts" | "people", since = "'-infinity'"): string {
  const calls = file === "people" ? "'person.upsert'" : "'account.upsert', 'term.upsert', 'billing.sync'";
  return `(
    (select max(at) from audit_records where action = '${file}.import' and outcome = 'allow') >= ${since}
    or exists (
      select from audit_records
      where subject = ${accountId} and action in (${calls}) and outcome = 'allow' and at >= ${since}
    )
  ) is true`;
}

function fromDemo(instant: string): string {
  return `(${instant} <= (select min(at) from audit_records where action = 'demo.load')) is true`;
}

function applied(...kinds: ChangeKindName[]): string {
  return `from change_requests c where c.status = 'applied' and c.kind in ('${kinds.join("', '")}')`;
}

/** The change made one settings version: the one after that which it was bound to. */
const ONE_VERSION = `(
  select array_agg(v.version) from settings_versions v
  where v.tenant_id = c.effect->>'tenant_id' and v.change_id = c.id
) = array[c.bound_version + 1]`;

const TERM = `exists (
  select from terms t where t.id = c.effect->>'term_id' and t.account_id = c.account_id
    and t.plan = c.confirmation->'attributes'->>'plan'
    and (c.fields->>'days' is null or (t.starts_at + ${DAYS} = ${END} and t.ends_at <= ${END}))
)`;

/** For each kind, what stays true of an applied change `c`, whatever is done to its account later. */
const EFFECTS: Record<ChangeKindName, string> = {
  grant: `exists (
    select from grants g where g.id = c.effect->>'grant_id' and g.change_id = c.id and g.account_id = c.account_id
      and g.feature = c.fields->>'feature' and g.quota is not distinct from (c.fields->>'quota')::int
      and g.starts_at + ${DAYS} = ${END}
  )`,
  grant_extension: `exists (
    select from grants g where g.id = c.fields->>'grant_id' and (g.revoked_at is not null or g.ends_at >= ${END})
  )`,
  grant_revocation: `exists (
    select from grants g where g.id = c.fields->>'grant_id' and g.revoked_at = c.settled_at
      and g.ends_at = greatest(g.starts_at, g.revoked_at)
  )`,
  plan_change: TERM,
  courtesy_term: TERM,
  addon_change: `exists (
    select from held_addons h where h.id = c.effect->>'addon_id' and h.account_id = c.account_id
      and h.addon = c.fields->>'addon' and (c.fields->>'action' = 'add' or h.ends_at is not null)
  )`,
  cancellation: `exists (
    select from subscriptions s where s.id = c.effect->>'subscription_id' and s.account_id = c.account_id
      and (s.ends_at <= greatest(s.starts_at, ${END}) or ${
    writtenFromOutside("c.account_id", "accounts", "c.settled_at")
  })
  )`,
  hold: "exists (select from holds h where h.id = c.effect->>'hold_id' and h.account_id = c.account_id)",
  hold_release: `exists (
    select from holds h where h.account_id = c.account_id and h.ends_at = greatest(h.starts_at, c.settled_at)
  )`,
  role_change: `exists (
    select from member_assignments m join accounts a using (organization_id)
    where a.id = c.account_id and m.person_id = c.effect->>'person_id' and m.role = c.effect->>'role'
      and m.starts_at = c.settled_at
  )`,
  tenant_settings: ONE_VERSION,
  tenant_job: `(
    select array_agg(j.id) from tenant_jobs j where j.tenant_id = c.effect->>'tenant_id' and j.change_id = c.id
  ) = array[c.effect->>'job_id']`,
  mailbox_removal: `${ONE_VERSION}
    and exists (select from mailboxes m where m.id = c.fields->>'mailbox_id' and m.removed_at = c.settled_at)`,
  tenant_decommission: `${ONE_VERSION}
    and exists (select from tenants t where t.id = c.effect->>'tenant_id' and t.decommissioned_at = c.settled_at)`,
};

/** Every applied change has its effect, once. */
export const EFFECTS_OF_CHANGES: readonly Invariant[] = [
  ...Object.entries(EFFECTS).map(([kind, holds]) => ({
    damage: `Applied ${kind} changes whose effect is missing, altered or doubled`,
    query: `select c.id ${applied(kind as ChangeKindName)} and (${holds}) is not true`,
  })),
  {
    damage: "Grants whose end is not what their changes add up to",
    query: `select g.id from grants g join (
        select c.effect->>'grant_id' as id, sum(${DAYS}) as days, min(${END} - ${DAYS}) as before
        ${applied("grant", "grant_extension")} group by 1
      ) given using (id)
      where g.revoked_at is null and g.ends_at <> coalesce(g.imported_until, given.before) + given.days`,
  },
];

function unnamed(id: string, field: string, ...kinds: ChangeKindName[]): string {
  return `not exists (select ${applied(...kinds)} and c.effect->>'${field}' = ${id})`;
}

/** Nothing that a change can do was done without one, or an import, billing, the provider's API or the demo. */
export const CAUSES_OF_EFFECTS: readonly Invariant[] = [
  {
    damage: "Grants that no change or import made",
    query: `select g.id from grants g
      where ${unnamed("g.id", "grant_id", "grant")} and not ${fromDemo("g.starts_at")}
        and not (g.imported and exists (select from audit_records where action = 'grants.import' and outcome = 'allow'))`,
  },
  {
    damage: "Imported grants that no change extended",
    query: `select g.id from grants g
      where g.ends_at > g.imported_until and ${unnamed("g.id", "grant_id", "grant_extension")}`,
  },
  {
    damage: "Grants that no change or import revoked",
    query: `select g.id from grants g
      where g.revoked_at is not null and g.revoked_at is distinct from g.imported_until
        and ${unnamed("g.id", "grant_id", "grant_revocation")}`,
  },
  {
    // What a change left of a term that it displaced starts where the change's own term ends, or at a downgrade.
    damage: "Terms that no change, import or billing made",
    query: `select t.id from terms t
      where not ${fromDemo("t.starts_at")} and not ${writtenFromOutside("t.account_id", "accounts")}
        and not exists (
          select ${applied("plan_change", "courtesy_term")} and c.account_id = t.account_id and (
            c.effect->>'term_id' = t.id
            or (c.fields->>'days' is null and t.plan = c.fields->>'plan' and t.starts_at >= c.settled_at)
            or (t.starts_at = ${END} and exists (
              select from terms displaced where displaced.subscription_id = t.subscription_id
                and displaced.account_id = t.account_id and displaced.plan = t.plan and displaced.id < c.effect->>'term_id'
                and displaced.interrupts
            ))
          )
        )`,
  },
  {
    damage: "Add-ons that no change, import or billing added",
    query: `select h.id from held_addons h
      where ${unnamed("h.id", "addon_id", "addon_change")} and not ${fromDemo("h.starts_at")}
        and not ${writtenFromOutside("h.account_id", "accounts")}`,
  },
  {
    damage: "Subscriptions that no change or billing ended",
    query: `select s.id from subscriptions s
      where s.ends_at is not null and ${unnamed("s.id", "subscription_id", "cancellation")}
        and not ${fromDemo("s.ends_at")}
        and not exists (select from audit_records where subject = s.account_id and action = 'billing.sync')`,
  },
  {
    damage: "Holds that no change started, nor an import",
    query: `select h.id from holds h
      where ${unnamed("h.id", "hold_id", "hold")} and not ${fromDemo("h.starts_at")} and not exists (
        select from audit_records where action = 'accounts.import' and outcome = 'allow' and at = h.starts_at
      )`,
  },
  {
    damage: "Holds that no change released",
    query: `select h.id from holds h where h.ends_at is not null and not exists (
      select ${applied("hold_release")}
        and c.account_id = h.account_id and h.ends_at = greatest(h.starts_at, c.settled_at)
    )`,
  },
  {
    damage: "People with a role that no change or import gave",
    query: `select m.person_id as id from member_assignments m join accounts a using (organization_id)
      where not ${fromDemo("m.starts_at")} and not ${writtenFromOutside("a.id", "people", "m.starts_at")}
        and not exists (
          select ${applied("role_change")} and c.account_id = a.id
            and c.effect->>'person_id' = m.person_id and c.effect->>'role' = m.role and c.settled_at = m.starts_at
        )`,
  },
  {
    damage: "Tenants with a settings version whose change was not applied",
    query: `select v.tenant_id as id from settings_versions v where v.change_id is not null and not exists (
      select ${applied("tenant_settings", "mailbox_removal", "tenant_decommission")} and c.id = v.change_id
    )`,
  },
  {
    damage: "Tenants that are not at their newest settings version",
    query: `select t.id from tenants t
      where t.settings_version is distinct from (select max(version) from settings_versions where tenant_id = t.id)`,
  },
  {
    damage: "Jobs that no change queued",
    query: `select j.id from tenant_jobs j where ${unnamed("j.id", "job_id", "tenant_job")}`,
  },
  {
    damage: "Mailboxes that no change removed",
    query: `select m.id from mailboxes m
      where m.removed_at is not null and ${unnamed("m.id", "mailbox_id", "mailbox_removal")}
        and ${unnamed("m.tenant_id", "tenant_id", "tenant_decommission")}`,
  },
  {
    damage: "Tenants that no change decommissioned",
    query: `select t.id from tenants t
      where t.decommissioned_at is not null and ${unnamed("t.id", "tenant_id", "tenant_decommission")}`,
  },
];
