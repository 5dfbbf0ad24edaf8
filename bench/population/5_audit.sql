-- Ten records for each account, over a year: of every fifty, one confirms a change and one applies it, one in two
-- hundred is the provider's upsert, and the rest are reads. Their hashes link nothing; the evidence suite verifies.
truncate audit_records, audit_checkpoints, audit_stops;
create index on desk (seat);
insert into audit_records (
  sequence, at, actor, channel, action, outcome, reasons, subject, participants, case_id, change_id, policy_version,
  attributes, details, trace_id, key_id, hash, mac
)
select n, pg_temp.moment(n, 10 * :accounts), desk.id, 'web',
  case when n % 50 = 1 then 'change.confirm' when n % 50 = 2 then 'change.apply' when n % 200 = 3 then 'account.upsert'
    else ('{entitlements.list,case.read,accounts.find,account.overview,cases.list}'::text[])[1 + n % 7 % 5] end,
  case when n % 250 = 1 then 'needs_approval' when n % 97 = 0 and n % 50 > 3 then 'deny' else 'allow' end,
  case when n % 250 = 1 then '{grant_days_without_approval}'::text[]
    when n % 97 = 0 and n % 50 > 3 then '{enterprise_needs_level_2}' else '{}' end,
  pg_temp.id('acc', account),
  case when n % 50 = 1 then array[pg_temp.id('per', 2 * account)] else '{}' end,
  case when n % 50 between 1 and 8 then pg_temp.id('case', matter) end,
  case when n % 50 between 1 and 2 then pg_temp.id('chg', matter) end,
  (select policy_version from active_config),
  jsonb_build_object('principal', principal, 'account',
    jsonb_build_object('id', pg_temp.id('acc', account), 'plan', pg_temp.plan(account), 'on_hold', false)),
  case when n % 50 between 1 and 2 then '{"kind": "grant", "status": "applied"}'::jsonb else '{}' end,
  lpad(to_hex(n), 32, '0'), :key_id, decode(lpad(to_hex(n), 64, '0'), 'hex'), decode(lpad(to_hex(n), 64, '0'), 'hex')
from (
  select n, matter, 1 + pg_temp.pick(case when n % 50 between 1 and 8 then matter else n end, 21, :accounts) as account
  from (select n, n / 50 * 3 / 2 + 1 as matter from (select generate_series(1, 10 * :accounts) as n) numbers) matters
  offset 0
) records
-- A join would be free to reorder them, and a chain lies on disk in the order in which it was appended.
cross join lateral (select * from desk where seat = pg_temp.pick(matter, 20, (select count(*) from desk)) offset 0) desk;
update audit_head set (sequence, hash) = (select sequence, hash from audit_records order by sequence desc limit 1);
insert into audit_stops
select (at at time zone 'UTC')::date, reasons[1], count(*) from audit_records where outcome <> 'allow' group by 1, 2;
