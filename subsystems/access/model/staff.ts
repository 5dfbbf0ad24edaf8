import * as z from "zod";
import type { Config } from "@/kernel/config.ts";
import type { Principal } from "@/kernel/principal.ts";
import type { Employee } from "@/subsystems/internal_identity/mod.ts";
import { permissionsOf, type Roles, rolesOf } from "./roles.ts";

export interface StaffMember extends Employee {
  suspended: boolean;
  roles: string[];
}

/** A member of staff, with all that their sign-in is checked against. */
export interface Entrant extends StaffMember {
  password_hash: string | null;
  /** Of their second factor. */
  sealed_secret: string | null;
  second_factor_required: boolean;
}

/** A member of staff, as operators see them. */
export const staffRecordSchema = z.object({
  id: z.string(),
  email: z.string(),
  name: z.string(),
  roles: z.array(z.string()),
  level: z.int(),
  department: z.string(),
  function: z.string(),
  status: z.enum(["invited", "active", "suspended"]).describe("`invited` also follows a reset."),
  has_password: z.boolean(),
  has_sign_on: z.boolean(),
  recovery_codes_left: z.int().nullable().describe("Null for someone with no second factor."),
  link_expires_at: z.iso.datetime().nullable(),
});
export type StaffRecord = z.infer<typeof staffRecordSchema>;

export const staffListSchema = z.object({ staff: z.array(staffRecordSchema), next: z.string().nullable() });
export type StaffList = z.infer<typeof staffListSchema>;

export const invitationSchema = z.object({
  id: z.string(),
  token: z.string().describe("Shown once. The person opens `/invitation/{token}` to choose a password."),
  expires_at: z.iso.datetime(),
});
export type Invitation = z.infer<typeof invitationSchema>;

/** Whether some operator is not suspended, and whether one of those has a password or single sign-on. */
export interface OperatorCover {
  appointed: boolean;
  can_sign_in: boolean;
}

export function locksOut(before: OperatorCover, after: OperatorCover): boolean {
  return (before.appointed && !after.appointed) || (before.can_sign_in && !after.can_sign_in);
}

/** A policy may favour any department or function, so every move between them counts as a rise. */
export function raisesRights(roles: Roles, before: StaffRecord, after: StaffRecord): boolean {
  const held = permissionsOf(roles, before.roles);
  return after.level > before.level || after.department !== before.department ||
    after.function !== before.function ||
    permissionsOf(roles, after.roles).some((one) => !held.includes(one));
}

export function staffPrincipal(
  config: Config,
  staff: StaffMember & Pick<Principal, "session_id">,
): Principal {
  return {
    kind: "employee",
    id: staff.id,
    name: staff.name,
    active: !staff.suspended,
    permissions: permissionsOf(rolesOf(config), staff.roles),
    position: { level: staff.level, department: staff.department, function: staff.function },
    session_id: staff.session_id,
  };
}
