-- Whether an audit record is of a change that nobody countersigned. `DIRECT_ACTIONS` has a name for each action.
create function is_direct(action text, outcome text, channel text, case_id text, details jsonb) returns boolean
  language sql immutable parallel safe
  return action in (
    'accounts.import', 'people.import', 'grants.import', 'account.upsert', 'person.upsert', 'term.upsert',
    'billing.sync', 'billing.release', 'change.apply', 'tenant.create', 'mailbox.create', 'link_token.rotate',
    'link_token.revoke', 'staff.invite', 'staff.change', 'staff.suspend', 'staff.reinstate', 'staff.reset',
    'sign_in_rules.set', 'webhook.add', 'webhook.remove', 'key.create', 'key.revoke', 'person.erase',
    'conversations.erase', 'config.activate', 'policies.activate'
  ) and outcome = 'allow' and details ->> 'outcome' is distinct from 'unchanged'
    and (action <> 'change.apply' or (case_id is null and channel = 'web'))
    and (action <> 'billing.sync' or details ->> 'altered' = 'true');

-- Reports read each of these over a range of time.
create index changes_giving on change_requests (settled_at)
  where status = 'applied' and (confirmation -> 'attributes' -> 'days')::integer > 0;
create index approvals_requested on approvals (requested_at);
create index grants_without_change on grants (starts_at) where change_id is null;
create index subscriptions_ending on subscriptions (ends_at) where ends_at is not null;
create index audit_direct on audit_records (at, sequence) include (actor, action)
  where is_direct(action, outcome, channel, case_id, details);
