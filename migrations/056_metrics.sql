-- What tenants report. No column holds a tenant's own words: every text is an id of ours or a key of the catalogue.
create table metric_points (
  period timestamptz not null,
  -- A count, a ratio, or an instant in milliseconds since 1970. Null for a choice.
  value double precision,
  tenant_id text collate "C" not null,
  metric text collate "C" not null,
  -- Empty where the metric has no mailbox, or no dimension.
  mailbox_id text collate "C" not null,
  dimension text collate "C" not null,
  choice text collate "C",
  primary key (tenant_id, metric, period, mailbox_id, dimension),
  check ((value is null) <> (choice is null))
) partition by range (period);
create trigger append_only before update or delete or truncate on metric_points
  for each statement execute function refuse_rewrite();

create table metric_partitions (
  name text primary key,
  ends_at timestamptz not null
);

-- Makes the partition for the UTC week that holds an instant. Attaching one blocks neither readers nor writers.
create function add_metric_partition(instant timestamptz) returns void
language plpgsql set timezone = 'UTC' as $$
declare
  starts_at timestamptz := date_trunc('week', instant);
  ends_at timestamptz := starts_at + interval '7 days';
  part text := 'metric_points_' || to_char(starts_at, 'YYYYMMDD');
begin
  insert into metric_partitions values (part, ends_at) on conflict do nothing;
  if not found then return; end if;
  execute format('create table %I (like metric_points including all)', part);
  -- A statement that names a partition does not fire its parent's trigger.
  execute format(
    'create trigger append_only before update or delete or truncate on %I
      for each statement execute function refuse_rewrite()', part);
  execute format('alter table metric_points attach partition %I for values from (%L) to (%L)', part, starts_at, ends_at);
end $$;

-- The one way in which points leave: a whole week at a time. Gives the names of the partitions that it dropped.
create function drop_metric_partitions(ended_by timestamptz, most integer) returns setof text
language plpgsql set lock_timeout = '5s' as $$
declare
  part text;
begin
  for part in
    delete from metric_partitions
    where name in (select name from metric_partitions where ends_at <= ended_by order by ends_at limit most)
    returning name
  loop
    execute format('drop table %I', part);
    return next part;
  end loop;
end $$;

-- The newest report of each outcome, kept apart from the points so that it outlives retention.
create table reported_versions (
  tenant_id text collate "C" not null references tenants,
  outcome text not null check (outcome in ('applied', 'failed')),
  version integer not null,
  period timestamptz not null,
  reported_at timestamptz not null,
  -- The last version up to this one that a change request made, and the last whose change has been told of it.
  change_version integer not null,
  told_version integer not null default 0,
  primary key (tenant_id, outcome)
);
create index versions_untold on reported_versions (tenant_id) where change_version > told_version;

-- One row a tenant, whose figures the sweep rewrites. The fleet is listed from here, and never from the points.
create table tenant_figures (
  tenant_id text collate "C" primary key references tenants,
  figures jsonb,
  checked_at timestamptz,
  -- The hour and the metrics that the figures are of, and the number of points behind them. Points are only ever added,
  -- so while both stand the figures do.
  basis text collate "C",
  points bigint,
  -- Set by the sweep, some time after the first pull. It spares looking for the pulls of most tenants.
  has_pulled boolean not null default false,
  -- Its account's, folded. Provisioning and renaming both hold the account's lock, so neither misses the other.
  name text collate "C" not null
) with (fillfactor = 70);

create function list_tenant() returns trigger language plpgsql as $$
begin
  insert into tenant_figures (tenant_id, name)
  select new.id, o.folded from accounts a join organizations o on o.id = a.organization_id where a.id = new.account_id;
  return null;
end $$;
create trigger listed after insert on tenants for each row execute function list_tenant();

create function rename_tenants() returns trigger language plpgsql as $$
begin
  update tenant_figures set name = new.folded where tenant_id = any(array(
    select id from tenants where account_id = (select id from accounts where organization_id = new.id)
  ));
  return null;
end $$;
create trigger tenants_renamed after update of name on organizations for each row execute function rename_tenants();

-- The largest figure ranks lowest, and a missing one highest.
create function figure_rank(figures jsonb, figure text) returns float8 language sql immutable
  return coalesce(-1 - (figures ->> figure)::float8, 0);
create function figure_concern(figures jsonb) returns integer language sql immutable
  return 2 * (figures -> 'current_gaps' > '0' is true)::int + (figures -> 'rising' = 'true' is true)::int;

-- The orders of the fleet.
create index fleet_by_name on tenant_figures (name, tenant_id);
create index fleet_by_volume on tenant_figures (figure_rank(figures, 'volume'), name, tenant_id);
create index fleet_by_correction_rate on tenant_figures (figure_rank(figures, 'correction_rate'), name, tenant_id);
create index fleet_by_poll_gaps on tenant_figures (figure_rank(figures, 'poll_gaps'), name, tenant_id);
create index fleet_by_trigram on tenant_figures using gin (name gin_trgm_ops) with (fastupdate = off);
create index fleet_yet_to_pull on tenant_figures (name, tenant_id) where not has_pulled;
create index fleet_by_last_pull on link_pulls (last_pull_at);
create index fleet_of_concern on tenant_figures (tenant_id) where figure_concern(figures) in (1, 2, 3);
create index fleet_with_failures on reported_versions (tenant_id) where outcome = 'failed';
create index fleet_decommissioned on tenants (id) where decommissioned_at is not null;

create table tenant_alerts (
  id text collate "C" primary key,
  -- Null for an alert about the whole fleet.
  tenant_id text collate "C" references tenants,
  kind text not null check (kind in ('quiet_link', 'failed_version', 'poll_gaps', 'rising_corrections')),
  raised_at timestamptz not null,
  cleared_at timestamptz
);
create index on tenant_alerts (tenant_id, id);
create unique index one_open_alert on tenant_alerts (tenant_id, kind) nulls not distinct where cleared_at is null;
