/** What every change to staff is checked against. */
import * as z from "zod";
import { entryOf } from "@/kernel/config.ts";
import { keySchema } from "@/kernel/ids.ts";
import { holds } from "@/kernel/principal.ts";
import { Refusal, refuse, type Result } from "@/kernel/result.ts";
import type { Facts, Scope } from "@/kernel/use_case.ts";
import { rolesOf } from "../model/roles.ts";
import { locksOut, type OperatorCover, staffPrincipal, type StaffRecord } from "../model/staff.ts";
import type { StaffStore } from "./ports.ts";

export const staffIdSchema = z.string().min(1).max(320).describe("The person's id, or their email.");
export const staffRolesSchema = z.array(keySchema, "choose at least one").min(1, "choose at least one").max(
  50,
);

export interface Held extends Facts {
  member: StaffRecord;
  cover: OperatorCover;
}

export async function loadMember(
  staff: StaffStore,
  { db }: Scope,
  staffId: string,
): Promise<Result<Omit<Held, "cover">>> {
  const member = await staff.find(db, staffId);
  if (!member) return refuse("not_found", "No member of staff has that id or email.");
  return { member, about: { subject: member.id } };
}

/** The caller is read again under the lock, so two operators cannot each remove the other. */
export async function lockStaff(
  staff: StaffStore,
  { db, config, principal }: Scope,
): Promise<Refusal | undefined> {
  const [, stored] = await Promise.all([staff.lock(db), staff.byId(db, principal.id)]);
  if (principal.kind !== "employee") return undefined;
  const caller = staffPrincipal(config, stored!);
  if (!caller.active) return refuse("principal_inactive");
  return holds(caller, "staff.manage") ? undefined : refuse("permission_missing");
}

export async function lockMember(staff: StaffStore, scope: Scope, staffId: string): Promise<Result<Held>> {
  const [refusal, found, cover] = await Promise.all([
    lockStaff(staff, scope),
    loadMember(staff, scope, staffId),
    staff.cover(scope.db),
  ]);
  return refusal ?? (found instanceof Refusal ? found : { ...found, cover });
}

/** Asked after the writes, so that it judges their result. Returning its refusal undoes them. */
export async function lockout(staff: StaffStore, { db }: Scope, held: Held): Promise<Refusal | undefined> {
  return locksOut(held.cover, await staff.cover(db)) ? refuse("last_operator") : undefined;
}

/** Whether `member` can be stored: their roles are declared and their email is nobody else's. */
export async function clash(
  staff: StaffStore,
  { db, config }: Scope,
  member: Pick<StaffRecord, "id" | "email" | "roles">,
): Promise<Refusal | undefined> {
  const declared = rolesOf(config).staff;
  const unknown = member.roles.find((role) => !entryOf(declared, role));
  if (unknown) {
    return refuse(
      "unknown_staff_role",
      `There is no role ${unknown}. Choose from ${Object.keys(declared).join(", ")}.`,
    );
  }
  const owner = await staff.find(db, member.email);
  return owner && owner.id !== member.id ? refuse("email_taken") : undefined;
}
