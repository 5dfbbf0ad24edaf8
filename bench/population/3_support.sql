-- Three cases for every ten accounts, over a year. One in three of the last week's is still open.
create temporary table matters as
select n, pg_temp.id('case', n) as id, desk.id as assignee, 1 + pg_temp.pick(n, 21, :accounts) as account, at,
  at > now() - interval '7 days' and pg_temp.pick(n, 22, 3) = 0 as open
from (select n, pg_temp.moment(n, :accounts * 3 / 10) as at from generate_series(1, :accounts * 3 / 10) n) opened
join desk on seat = pg_temp.pick(n, 20, (select count(*) from desk))
order by n;

insert into cases (id, assignee_id, account_id, contact_id, opened_at, closed_at, last_sequence, ticket, summary)
select id, assignee, pg_temp.id('acc', account), pg_temp.id('per', 2 * account), at,
  case when not open then at + interval '30 minutes' end, 6, 'HD-' || 100000 + 3 * n,
  case when not open then pg_temp.sentence(n) end
from matters;
insert into case_words
select c.id, words_of(ticket, summary, name)
from cases c left join accounts a on a.id = account_id left join organizations o on o.id = organization_id
order by c.id;
insert into turns (case_id, id, author_id, state, held_until, account_ids)
select id, 'first', assignee, 'ended', at, array[pg_temp.id('acc', account)] from matters;
insert into case_events (case_id, sequence, at, type, data)
select id, sequence, at, type, data from matters, lateral (values
  (1, 'case_event', jsonb_build_object('event', 'opened', 'actor', assignee)),
  (2, 'case_event', jsonb_build_object('event', 'subject_set', 'actor', assignee, 'account_id', pg_temp.id('acc', account))),
  (3, 'case_event', jsonb_build_object('event', 'contact_set', 'actor', assignee,
    'account_id', pg_temp.id('acc', account), 'contact_id', pg_temp.id('per', 2 * account))),
  (4, 'message', jsonb_build_object('turn', 'first', 'id', 'first', 'actor', assignee, 'text', 'Why can they not sign on?')),
  (5, 'reply', jsonb_build_object('turn', 'first', 'text', 'Their plan does not include it.',
    'account_ids', array[pg_temp.id('acc', account)])),
  (6, 'turn_end', jsonb_build_object('turn', 'first', 'status', 'completed', 'reason', null))
) event (sequence, type, data);

-- Two cases in three ask for a grant. One of more than 14 days needs approval, and a fifth of those are denied.
create temporary table asked as
select *, case when days <= 14 then 'applied' when open and at > now() - interval '2 days' then 'awaiting_approval'
  when n % 5 = 0 then 'refused' else 'applied' end as status
from (
  select *, 1 + pg_temp.pick(n, 23, 18) as days, ('{sso,audit-export,analytics}'::text[])[1 + n % 7 % 3] as feature,
    ('{Evaluation,Renewal is late,Goodwill,Security review,Migration}'::text[])[1 + pg_temp.rank(n, 24, 5)] as reason
  from matters where n % 3 > 0
) grants;

insert into change_requests (
  id, account_id, case_id, contact_id, kind, fields, reason, summary, diff, preview, bound_version, prepared_by,
  prepared_at, status, confirmed_by, confirmation, effect, settled_at
)
select pg_temp.id('chg', n), pg_temp.id('acc', account), id, pg_temp.id('per', 2 * account), 'grant',
  jsonb_build_object('feature', feature, 'days', days), reason, 'Grant ' || feature || ' for ' || days || ' days',
  jsonb_build_array(jsonb_build_object('name', feature, 'label', feature, 'before', 'not included', 'after', 'included')),
  '{"outcome": "allow", "reasons": []}', 1, assignee, at, status, assignee,
  jsonb_build_object(
    'contact', :contact::jsonb,
    'attributes', :change::jsonb || jsonb_build_object('feature', feature, 'days', days, 'total_days', days),
    'answer', jsonb_build_object(
      'status', case when days > 14 then 'awaiting_approval' else status end, 'reasons', '[]'::jsonb, 'effect', null
    )
  ),
  case when status = 'applied' then
    jsonb_build_object('grant_id', pg_temp.id('grant', n), 'ends_at', iso(at + days * interval '1 day')) end,
  case when status <> 'awaiting_approval' then at end
from asked;

insert into approvals (id, change_id, requirements, requested_at, expires_at, status, decided_by, decided_at)
select pg_temp.id('apr', n), pg_temp.id('chg', n),
  '[{"code": "grant_days_without_approval", "message": "More than 14 days.", "approver": "approvals.decide"}]',
  at, at + interval '72 hours',
  case status when 'applied' then 'approved' when 'refused' then 'denied' else 'pending' end,
  case when status <> 'awaiting_approval' then (select id from employees where email = 'supervisor2@demo.example') end,
  case when status <> 'awaiting_approval' then at + pg_temp.rank(n, 25, 55) * interval '1 minute' end
from asked where days > 14;

insert into grants (
  id, account_id, subscription_id, feature, reason, granted_by, starts_at, ends_at, expiry_recorded_at, change_id
)
select pg_temp.id('grant', n), pg_temp.id('acc', account), pg_temp.id('sub', account), feature, reason, assignee, at,
  ends_at, case when ends_at < now() then ends_at end, pg_temp.id('chg', n)
from (select *, at + days * interval '1 day' as ends_at from asked where status = 'applied') applied;

-- A destination that has since been removed, so that nothing is sent while pages are timed.
insert into webhook_destinations (id, url, events, key_id, created_at, removed_at)
values (pg_temp.id('whd', 1), 'https://hooks.example/', '{change.settled}', '', now() - interval '1 year', now());
insert into webhook_deliveries (
  id, destination_id, event_id, event, body, created_at, attempts, last_attempt_at, last_result, delivered_at
)
select pg_temp.id('dlv', n), pg_temp.id('whd', 1), pg_temp.id('evt', n), 'change.settled', '{}', at, 1, at, '200', at
from asked where at > now() - interval '25 days';
