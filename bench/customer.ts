/** One customer at any size, where `population/` makes many small ones. */
import type { Sql } from "@/adapters/database/connection.ts";
import type { SeededTenant } from "./tenants.ts";

export type Size = Record<
  "people" | "months" | "grants" | "cases" | "mailboxes" | "versions" | "jobs",
  number
>;

/** Gives a seeded tenant and its account a past, and eight days of metrics. Gives the ids of its mailboxes. */
export async function grow(
  run: Sql,
  { id: tenant, account_id: account }: SeededTenant,
  size: Size,
): Promise<string[]> {
  const id = (prefix: string): ReturnType<Sql["unsafe"]> =>
    run.unsafe(`'${prefix}_' || md5('${prefix}${account}' || n)`);
  const each = (count: number): ReturnType<Sql["unsafe"]> =>
    run.unsafe(`generate_series(1, ${count}) n, (
      select a.id as account, organization_id, s.id as subscription, external_id
      from accounts a join subscriptions s on s.account_id = a.id where a.id = '${account}'
    ) customer`);
  const rep = run`(select id from employees where email = 'rep2@demo.example')`;

  await run`
    insert into people (id, email, name)
    select ${id("per")}, 'person' || n || '@' || external_id || '.example', 'Person ' || n from ${
    each(size.people)
  }`;
  await run`insert into memberships (organization_id, person_id) select organization_id, ${id("per")} from ${
    each(size.people)
  }`;
  await run`
    insert into member_assignments (organization_id, person_id, role, starts_at)
    select organization_id, ${
    id("per")
  }, case n when 1 then 'owner' else 'viewer' end, now() - interval '1 day'
    from ${each(size.people)}`;

  await run`update subscriptions set starts_at = now() - interval '20 years' where account_id = ${account}`;
  await run`
    insert into terms (id, account_id, subscription_id, plan, source, starts_at, ends_at)
    select ${id("term")}, account, subscription, 'pro', 'payment', now() - (101 + 30 * n) * interval '1 day',
      now() - (71 + 30 * n) * interval '1 day'
    from ${each(size.months)}`;
  await run`
    insert into grants (id, account_id, subscription_id, feature, quota, reason, granted_by, starts_at, ends_at, expiry_recorded_at)
    select ${
    id("grant")
  }, account, subscription, 'seats', 1, 'A contractor', ${rep}, at, at + interval '7 days',
      case when at < now() - interval '7 days' then now() end
    from ${each(size.grants)}, lateral (select now() - n * interval '1 day' as at) given`;
  await run`
    insert into cases (id, assignee_id, account_id, opened_at, closed_at, summary)
    select ${
    id("case")
  }, ${rep}, account, now() - n * interval '9 hours', now() - n * interval '8 hours', 'Explained'
    from ${each(size.cases)}`;

  await run`
    insert into mailboxes (id, tenant_id, label, created_at)
    select ${id("mbx")}, ${tenant}, 'Mailbox ' || n + 5, now() from ${each(size.mailboxes - 5)}`;
  await run`
    insert into settings_versions (tenant_id, version, content, created_at, created_by)
    select tenant_id, n, grown, now(), 'sys_cli' from generate_series(2, ${size.versions}::int) n, (
      select tenant_id, jsonb_set(content, '{mailboxes}', (
        select jsonb_agg(content #> '{mailboxes,0}' || jsonb_build_object('id', id, 'label', label) order by id)
        from mailboxes where tenant_id = ${tenant}
      )) as grown
      from settings_versions where tenant_id = ${tenant} offset 0
    ) first`;
  await run`update tenants set settings_version = ${size.versions} where id = ${tenant}`;
  await run`
    insert into tenant_jobs (id, tenant_id, job, dry_run, change_id, queued_at, expires_at, status, ended_at)
    select ${id("job")}, ${tenant}, 'reset_learning', true, ${
    id("chg")
  }, at, at + interval '1 day', 'expired', at + interval '1 day'
    from ${each(size.jobs)}, lateral (select now() - (n + 1) * interval '1 day' as at) queued`;

  await run`select add_metric_partition(now() - days * interval '1 day') from generate_series(0, 9) days`;
  await run`
    insert into metric_points (tenant_id, metric, period, mailbox_id, dimension, value)
    select tenant_id, metric, date_trunc('hour', now()) - hour * interval '1 hour', id, dimension, value
    from generate_series(192, 1, -1) hour, mailboxes, (values
      ('correction_rate', '', 0.03), ('emails_by_bucket', 'action', 4), ('emails_by_bucket', 'fyi', 9), ('poll_gaps', '', 0)
    ) kind (metric, dimension, value)
    where tenant_id = ${tenant} order by hour desc`;
  const mailboxes = await run<{ id: string }[]>`select id from mailboxes where tenant_id = ${tenant}`;
  return mailboxes.map(({ id }) => id);
}
