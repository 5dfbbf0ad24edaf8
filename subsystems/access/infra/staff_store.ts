import { type Fragment, one, sql, write } from "@/adapters/database/connection.ts";
import { lookUp } from "@/adapters/database/merged.ts";
import type { Db } from "@/kernel/ports.ts";
import type { Instant } from "@/kernel/time.ts";
import type { Entrant, OperatorCover, StaffMember, StaffRecord } from "../model/staff.ts";
import type { StaffStore } from "../usecase/ports.ts";

/** A `StaffMember`, from `employees e` and `staff_accounts a`. */
export function staffColumns(db: Db): Fragment {
  return sql(db)`
    e.id, e.email, e.name, e.department, e.function, e.level, a.suspended_at is not null as suspended,
    array(select role from staff_assignments where employee_id = e.id and ends_at is null) as roles`;
}

function hasIdentity(db: Db): Fragment {
  return sql(db)`exists (select from sign_on_identities where employee_id = e.id)`;
}

function records(db: Db): Fragment {
  return sql(db)`
    select e.id, e.email, e.name, e.department, e.function, e.level, l.expires_at as link_expires_at,
      array(select role from staff_assignments where employee_id = e.id and ends_at is null order by role) as roles,
      e.password_hash is not null as has_password, ${hasIdentity(db)} as has_sign_on,
      (select cardinality(recovery_hashes) from second_factors where employee_id = e.id) as recovery_codes_left,
      case when a.suspended_at is not null then 'suspended'
        when e.password_hash is not null or ${hasIdentity(db)} then 'active' else 'invited' end as status
    from employees e join staff_accounts a on a.employee_id = e.id left join one_time_links l using (employee_id)`;
}

export const staffStore: StaffStore = {
  byId: lookUp(
    (db, ids) =>
      sql(db)<StaffMember[]>`
        select ${staffColumns(db)} from employees e join staff_accounts a on a.employee_id = e.id
        where e.id = any(${ids})`,
    (staff) => staff.id,
  ),

  active: (db, count) =>
    sql(db)<StaffMember[]>`
      select ${staffColumns(db)} from employees e join staff_accounts a on a.employee_id = e.id
      where a.suspended_at is null order by e.id limit ${count}`,

  bySession: lookUp(
    (db, ids) =>
      sql(db)<(StaffMember & { session_id: string; session_expires_at: Instant })[]>`
        select ${staffColumns(db)}, s.id as session_id, s.expires_at as session_expires_at
        from sessions s join staff_accounts a using (employee_id) join employees e on e.id = employee_id
        where s.id = any(${ids}) and s.revoked_at is null`,
    (staff) => staff.session_id,
  ),

  entrant: (db, idOrEmail) =>
    one(sql(db)<Entrant[]>`
      select ${
      staffColumns(db)
    }, e.password_hash, f.sealed_secret, (select second_factor_required from sign_in_rules)
      from employees e join staff_accounts a on a.employee_id = e.id left join second_factors f using (employee_id)
      where e.id = ${idOrEmail} or e.email = ${idOrEmail}`),

  list: (db, after, count) =>
    sql(db)<StaffRecord[]>`${records(db)} where e.id > ${after ?? ""} order by e.id limit ${count}`,

  find: (db, idOrEmail) =>
    one(
      sql(db)<StaffRecord[]>`${
        records(db)
      } where e.id = ${idOrEmail} or e.email = ${idOrEmail.toLowerCase()}`,
    ),

  anyone: async (db) => (await sql(db)`select from staff_accounts limit 1`).length > 0,

  async lock(transaction) {
    await sql(transaction)`select pg_advisory_xact_lock(hashtext('countersign.staff'))`;
  },

  async cover(db) {
    const [cover] = await sql(db)<[OperatorCover]>`
      select count(*) > 0 as appointed,
        count(*) filter (where e.password_hash is not null or ${hasIdentity(db)}) > 0 as can_sign_in
      from staff_roles r
      join staff_assignments s on s.role = r.key and s.ends_at is null
      join staff_accounts a using (employee_id)
      join employees e on e.id = employee_id
      where r.manages_staff and a.suspended_at is null`;
    return cover;
  },

  async setRoles(db, employeeId, roles, now) {
    await write(db)`
      update staff_assignments set ends_at = greatest(starts_at, ${now})
      where employee_id = ${employeeId} and ends_at is null and role <> all(${roles})`;
    await write(db)`
      insert into staff_assignments (employee_id, role, starts_at)
      select ${employeeId}, unnest(${roles}::text[]), ${now} on conflict do nothing`;
  },
};
