-- A tenant of five mailboxes for every hundredth account, with a day of metrics.
create temporary table fleet as
select n, pg_temp.id('ten', n) as id, pg_temp.id('acc', 100 * n - 3) as account_id from generate_series(1, :accounts / 100) n;

insert into tenants (id, account_id, settings_version, created_at)
select id, account_id, 1, now() - interval '1 year' from fleet;
insert into tenant_figures (tenant_id, name, has_pulled)
select id, fold(pg_temp.company(100 * n - 3)), n % 50 > 0 from fleet;
insert into link_tokens (id, tenant_id, secret_hash, created_at, created_by)
select pg_temp.id('tok', n), id, encode(sha256((:token_prefix || '_' || id)::bytea), 'hex'), now(), 'sys_cli' from fleet;
insert into mailboxes (id, tenant_id, label, created_at)
select pg_temp.id('mbx', 5 * n + box), id, 'Mailbox ' || box, now() from fleet, generate_series(0, 4) box order by 1;
insert into settings_versions (tenant_id, version, content, created_at, created_by)
select id, 1, jsonb_build_object('settings', :tenant_settings::jsonb, 'mailboxes', (
  select jsonb_agg(jsonb_build_object(
    'id', pg_temp.id('mbx', 5 * n + box), 'label', 'Mailbox ' || box, 'settings', :mailbox_settings::jsonb
  )) from generate_series(0, 4) box
)), now(), 'sys_cli'
from fleet;

-- One in fifty has never connected.
insert into link_pulls (tenant_id, last_pull_at) select id, now() from fleet where n % 50 > 0;
insert into reported_versions (tenant_id, outcome, version, period, reported_at, change_version)
select id, 'applied', 1, now(), now(), 0 from fleet where n % 50 > 0;
insert into tenant_alerts (id, tenant_id, kind, raised_at, cleared_at)
select pg_temp.id('alert', 3 * n + past), id, 'quiet_link', now() - past * interval '30 days',
  now() - past * interval '29 days'
from fleet, generate_series(1, 3) past;
insert into tenant_jobs (id, tenant_id, job, dry_run, change_id, queued_at, expires_at, status, ended_at)
select pg_temp.id('job', n), id, 'reset_learning', true, pg_temp.id('chg', 1), now() - interval '9 days',
  now() - interval '8 days', 'expired', now() - interval '8 days'
from fleet;

select add_metric_partition(now() - days * interval '1 day') from generate_series(0, 2) days;
insert into metric_points (tenant_id, metric, period, mailbox_id, dimension, value)
select id, metric, date_trunc('hour', now()) - hour * interval '1 hour', pg_temp.id('mbx', 5 * n + box), dimension,
  case metric when 'correction_rate' then pg_temp.pick(5 * n + box, 31, 64) / 1000::float8
    when 'emails_by_bucket' then pg_temp.pick(5 * n + box, hour, 40) else 0 end
from fleet, lateral (
  select * from (values ('correction_rate', ''), ('emails_by_bucket', 'action'), ('poll_gaps', '')) kind (metric, dimension),
    generate_series(24, 1, -1) hour, generate_series(0, 4) box
  where n % 50 > 0 order by metric, hour desc, box
) points;
