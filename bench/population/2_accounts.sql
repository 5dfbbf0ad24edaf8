-- A member of staff for every 2,000 accounts, and two people for each account.
insert into employees (id, email, name, department, function, level)
select pg_temp.id('emp', n), 'staff' || n || '@demo.example', 'Colleague ' || n, 'support', 'representative', 2
from generate_series(1, :accounts / 2000) n;
insert into staff_accounts (employee_id, created_at)
select pg_temp.id('emp', n), now() - interval '2 years' from generate_series(1, :accounts / 2000) n;
insert into staff_assignments (employee_id, role, starts_at)
select pg_temp.id('emp', n), 'senior-representative', now() - interval '2 years'
from generate_series(1, :accounts / 2000) n;

-- Those who work cases, the demo's among them.
create temporary table desk as
select row_number() over (order by email) - 1 as seat, id, count(*) over () as seats,
  jsonb_build_object('id', id, 'level', level, 'department', department, 'function', function) as principal
from employees where department = 'support';

insert into organizations (id, name) select pg_temp.id('org', n), pg_temp.company(n) from generate_series(1, :accounts) n;
insert into accounts (id, organization_id, external_id, created_at, changed_at)
select pg_temp.id('acc', n), pg_temp.id('org', n), 'customer-' || n, now() - interval '2 years', now() - interval '1 day'
from generate_series(1, :accounts) n;

insert into people (id, email, name)
select pg_temp.id('per', n), 'person' || n || '@customer-' || n / 2 || '.example', 'Person ' || n
from generate_series(2, 2 * :accounts + 1) n;
insert into memberships (organization_id, person_id)
select pg_temp.id('org', n / 2), pg_temp.id('per', n) from generate_series(2, 2 * :accounts + 1) n;
insert into member_assignments (organization_id, person_id, role, starts_at)
select pg_temp.id('org', n / 2), pg_temp.id('per', n), case n % 2 when 0 then 'owner' else 'viewer' end,
  now() - interval '2 years'
from generate_series(2, 2 * :accounts + 1) n;

-- A paid term runs for a year, and a third of them follow an earlier one.
insert into subscriptions (id, account_id, starts_at)
select pg_temp.id('sub', n), pg_temp.id('acc', n), now() - interval '2 years' from generate_series(1, :accounts) n;
insert into terms (id, account_id, subscription_id, plan, source, starts_at, ends_at)
select pg_temp.id('term', 2 * n - past), pg_temp.id('acc', n), pg_temp.id('sub', n), plan,
  case plan when 'free' then 'free' else 'payment' end, now() + (days - 365 * (past + 1)) * interval '1 day',
  case when plan <> 'free' then now() + (days - 365 * past) * interval '1 day' end
from (select n, pg_temp.plan(n) as plan, 30 + n % 330 as days from generate_series(1, :accounts) n) paid,
  generate_series(0, (plan <> 'free' and n % 3 = 0)::int) past;
insert into held_addons (id, account_id, subscription_id, addon, starts_at)
select pg_temp.id('addon', n), pg_temp.id('acc', n), pg_temp.id('sub', n), 'analytics', now() - interval '20 days'
from generate_series(9, :accounts, 20) n;
insert into holds (id, account_id, reason, starts_at, ends_at)
select pg_temp.id('hold', n), pg_temp.id('acc', n), 'Overdue', now() - interval '40 days',
  case when n % 1000 > 100 then now() - interval '30 days' end
from generate_series(15, :accounts, 100) n;

insert into stripe_customers (id, account_id, external_id, url, synced_at)
select 'cus_' || n, pg_temp.id('acc', n), 'customer-' || n, 'https://billing.example/' || n, now()
from generate_series(14, :accounts, 20) n;
update billed_accounts set count = (select count(account_id) from stripe_customers);
insert into idempotency_keys (principal_id, key, request_hash, answer, created_at)
select 'sys_cli', md5(n::text), md5(n::text), '{}', now() from generate_series(1, :accounts / 100) n;
