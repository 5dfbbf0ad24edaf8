import { type Fragment, one, sql, write } from "@/adapters/database/connection.ts";
import type { Db } from "@/kernel/ports.ts";
import type { Member } from "../model/member.ts";
import type { MemberStore } from "../usecase/ports.ts";

function membersOf(db: Db, organizationId: string | Fragment): Fragment {
  return sql(db)`
    select p.id, p.email, p.name, r.role, m.suspended_at is not null as suspended
    from memberships m
    join member_assignments r using (organization_id, person_id)
    join people p on p.id = m.person_id
    where m.organization_id = ${organizationId} and r.ends_at is null`;
}

function membersOfAccount(db: Db, accountId: string): Fragment {
  return membersOf(db, sql(db)`(select organization_id from accounts where id = ${accountId})`);
}

export const memberStore: MemberStore = {
  find: (db, accountId, who) =>
    one(sql(db)<Member[]>`
      ${membersOfAccount(db, accountId)}
      and ${"id" in who ? sql(db)`p.id = ${who.id}` : sql(db)`p.email = ${who.email}`}`),

  // The page is chosen first: joined in one go, a large account can make the planner walk everyone's people.
  list: (db, accountId, after, count) =>
    sql(db)<Member[]>`
      select member.* from (
        select organization_id, person_id from member_assignments
        where organization_id = (select organization_id from accounts where id = ${accountId})
          and ends_at is null and person_id > ${after ?? ""}
        order by person_id limit ${count}
      ) page, lateral (${
      membersOf(db, sql(db)`page.organization_id`)
    } and p.id = page.person_id offset 0) member
      order by page.person_id`,

  async anotherHolds(db, organizationId, personId, roles) {
    const found = await sql(db)`
      ${
      membersOf(db, organizationId)
    } and p.id <> ${personId} and r.role = any(${roles}) and m.suspended_at is null
      limit 1`;
    return found.length > 0;
  },

  async seatsInUse(db, organizationId) {
    const [{ count }] = await sql(db)<[{ count: number }]>`
      select count(*) from member_assignments where organization_id = ${organizationId} and ends_at is null
        and person_id not in (
          select person_id from memberships where organization_id = ${organizationId} and suspended_at is not null
        )`;
    return count;
  },

  async setRole(db, organizationId, personId, role, now) {
    await write(db)`
      update member_assignments set ends_at = greatest(starts_at, ${now})
      where organization_id = ${organizationId} and person_id = ${personId} and ends_at is null and role <> ${role}`;
    await write(db)`
      insert into member_assignments (organization_id, person_id, role, starts_at)
      values (${organizationId}, ${personId}, ${role}, ${now}) on conflict do nothing`;
  },
};
