create table subscriptions (
  id text collate "C" primary key,
  account_id text collate "C" not null references accounts,
  starts_at timestamptz not null,
  ends_at timestamptz check (ends_at >= starts_at),
  -- Set while a billing system owns it: the page where its plan is changed and where it is canceled.
  billing_url text,
  -- Set when a later subscription takes this one's place.
  superseded_at timestamptz
);
create unique index one_current_subscription on subscriptions (account_id) where superseded_at is null;

create table terms (
  id text collate "C" primary key,
  account_id text collate "C" not null references accounts,
  subscription_id text collate "C" not null references subscriptions,
  plan text collate "C" not null references plans,
  source text not null check (source in ('free', 'payment', 'contract', 'trial', 'courtesy')),
  starts_at timestamptz not null,
  ends_at timestamptz check (ends_at >= starts_at),
  superseded_at timestamptz,
  -- Trial and courtesy terms lie over the standing ones, which go on beneath them.
  interrupts boolean not null generated always as (source in ('trial', 'courtesy')) stored,
  check (ends_at is not null or not interrupts),
  -- A superseded term has no range, and so overlaps nothing. With a `where` instead, a planner that has no
  -- statistics yet reads this whole index for each account's terms.
  constraint terms_never_overlap exclude using gist (
    subscription_id with =, interrupts with =,
    (case when superseded_at is null then tstzrange(starts_at, ends_at) end) with &&
  )
);
create index on terms (account_id, ends_at);

create table held_addons (
  id text collate "C" primary key,
  account_id text collate "C" not null references accounts,
  subscription_id text collate "C" not null references subscriptions,
  addon text collate "C" not null references addons,
  -- Multiplies the add-on's quotas.
  quantity bigint not null default 1 check (quantity > 0),
  starts_at timestamptz not null,
  ends_at timestamptz check (ends_at >= starts_at)
);
create index on held_addons (account_id);
create unique index one_open_addon on held_addons (subscription_id, addon) where ends_at is null;

create table grants (
  id text collate "C" primary key,
  account_id text collate "C" not null references accounts,
  subscription_id text collate "C" not null references subscriptions,
  feature text collate "C" not null references features,
  quota integer check (quota > 0),
  reason text not null,
  granted_by text collate "C" not null,
  -- Null for a grant that no change made.
  change_id text collate "C",
  starts_at timestamptz not null,
  -- A revocation moves the end to its own instant.
  ends_at timestamptz not null check (ends_at >= starts_at),
  revoked_at timestamptz,
  expiry_recorded_at timestamptz,
  -- The end that a file gave it. By this an import knows it again after support has extended or revoked it.
  imported_until timestamptz,
  imported boolean not null generated always as (imported_until is not null) stored
);
create index on grants (account_id, ends_at);
create index grants_running on grants (ends_at) where revoked_at is null and expiry_recorded_at is null;
