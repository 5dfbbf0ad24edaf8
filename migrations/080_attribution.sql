-- Every id here is a soft reference: the chain outlives whatever it names.
create table audit_records (
  sequence bigint primary key,
  at timestamptz(3) not null,
  actor text collate "C" not null,
  channel text not null,
  action text collate "C" not null,
  outcome text not null check (outcome in ('allow', 'deny', 'needs_approval')),
  reasons text[] not null,
  subject text collate "C",
  participants text[] not null,
  case_id text collate "C",
  change_id text collate "C",
  policy_version text not null,
  attributes jsonb not null,
  details jsonb not null,
  trace_id text not null,
  key_id text not null,
  hash bytea not null,
  mac bytea not null
  -- Vacuumed this often, recent records can be counted from an index alone.
) with (autovacuum_vacuum_insert_scale_factor = 0.01);
create trigger append_only before update or delete or truncate on audit_records
  for each statement execute function refuse_rewrite();

-- Every audited read pays for each index that its record enters. These four give the explorer its order.
create index audit_by_time on audit_records (at, sequence);
-- Its last two columns let one person's records be sifted without reading them.
create index audit_by_actor on audit_records (actor, at, sequence, action, outcome);
create index audit_by_action on audit_records (action, at, sequence);
create index audit_by_subject on audit_records (subject, at, sequence) where subject is not null;
-- A plain read that was allowed enters none of these.
create index audit_by_outcome on audit_records (outcome, at, sequence) where outcome <> 'allow';
create index audit_by_case on audit_records (case_id, at, sequence) where case_id is not null;
create index audit_by_change on audit_records (change_id, at, sequence) where change_id is not null;
create index audit_by_first_reason on audit_records ((reasons[1]), at, sequence) where reasons[1] is not null;
create index audit_by_outcome_and_action on audit_records (outcome, action, at, sequence) where outcome <> 'allow';
create index audit_by_first_reason_and_action on audit_records ((reasons[1]), action, at, sequence)
  where reasons[1] is not null;
create index audit_by_later_reason on audit_records using gin (reasons) with (fastupdate = off)
  where cardinality(reasons) > 1;
create index audit_by_participant on audit_records using gin (participants) with (fastupdate = off)
  where participants <> '{}';

-- A read that was allowed and only showed something. It is told by what the hash covers, so no record can be hidden
-- without breaking the chain. An action with any other name, such as an export, is never one.
create function is_plain_read(action text, outcome text) returns boolean language sql immutable parallel safe
return outcome = 'allow' and (starts_with(action, 'report.') or strpos(
  ' read list find browse search explain check history health metrics status story read_events read_version '
  'list_colleagues list_versions of_account open_changes preview_opening begin_provisioning ',
  ' ' || split_part(action, '.', 2) || ' '
) > 0);
create index audit_without_reads on audit_records (at, sequence) where is_plain_read(action, outcome) is false;
-- `|| ''` hides the columns' statistics, which count reads. By them, a busy reader would be sought in the index above.
create index audit_by_actor_without_reads on audit_records ((actor || ''), at, sequence)
  where is_plain_read(action, outcome) is false;
create index audit_by_subject_without_reads on audit_records ((subject || ''), at, sequence)
  where is_plain_read(action, outcome) is false;

-- How many records each reason stopped on each UTC day. Appends already take turns, so nobody waits for these rows.
create table audit_stops (
  day date not null,
  reason text collate "C" not null,
  count bigint not null,
  primary key (day, reason)
) with (fillfactor = 50);
create function count_stop() returns trigger language plpgsql as $$
begin
  insert into audit_stops select distinct (new.at at time zone 'UTC')::date, unnest(new.reasons), 1
  on conflict (day, reason) do update set count = audit_stops.count + 1;
  return null;
end $$;
create trigger counted after insert on audit_records
  for each row when (new.outcome <> 'allow') execute function count_stop();

create table audit_head (
  singleton boolean primary key default true check (singleton),
  sequence bigint not null,
  hash bytea not null
);
insert into audit_head (sequence, hash) values (0, decode(repeat('00', 32), 'hex'));
create trigger stays before delete or truncate on audit_head
  for each statement execute function refuse_rewrite();

-- `token` is the signed statement. The other columns only find it, and are never trusted.
create table audit_checkpoints (
  sequence bigint not null,
  key_id text not null,
  token text not null,
  signed_at timestamptz not null,
  primary key (sequence, key_id)
);
create trigger append_only before update or delete or truncate on audit_checkpoints
  for each statement execute function refuse_rewrite();
