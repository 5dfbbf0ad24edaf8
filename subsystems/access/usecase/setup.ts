import * as z from "zod";
import { newId } from "@/kernel/ids.ts";
import { refuse } from "@/kernel/result.ts";
import { action } from "@/kernel/templates.ts";
import { DAY, plus } from "@/kernel/time.ts";
import type { Scope, UseCase } from "@/kernel/use_case.ts";
import { linkStore } from "@/subsystems/account/mod.ts";
import {
  employeeSchema,
  employeeStore,
  hashPassword,
  HIGHEST_LEVEL,
  newPasswordSchema,
} from "@/subsystems/internal_identity/mod.ts";
import { operatorRoles, rolesOf } from "../model/roles.ts";
import { enrol, tokenSchema } from "./invitations.ts";
import type { StaffStore } from "./ports.ts";

const SETUP_LIFETIME = DAY;

async function lockVacancy(staff: StaffStore, { db }: Scope): Promise<{ vacant: boolean }> {
  await staff.lock(db);
  return { vacant: !await staff.anyone(db) };
}

/** Gives a token while there is no staff. Each instance makes its own, and the first that is used ends them all. */
export function offerSetup(staff: StaffStore): UseCase<{ token: string | null }> {
  return action({
    action: "setup.offer",
    permission: "system.configure",
    input: z.strictObject({}),
    lock: (scope) => lockVacancy(staff, scope),
    async execute(work, _input, { vacant }) {
      if (!vacant) work.unchanged();
      return { token: vacant ? await linkStore.issue(work.db, null, plus(work.now, SETUP_LIFETIME)) : null };
    },
  });
}

/** The first operator starts at the highest level, since there is nobody who could raise it later. */
export function completeSetup(staff: StaffStore): UseCase<{ id: string; password_hash: string | null }> {
  return action({
    action: "setup.complete",
    permission: "system.configure",
    input: employeeSchema.pick({ email: true, name: true }).extend({
      token: tokenSchema,
      password: newPasswordSchema.optional().describe("Needed unless passwords are turned off."),
    }),
    lock: (scope) => lockVacancy(staff, scope),
    async execute(work, { token, password, ...person }, { vacant }) {
      const { db, now, config } = work;
      if (!vacant || (await linkStore.find(db, token, now))?.employee_id !== null) {
        return refuse("link_not_valid");
      }
      const id = newId("emp");
      const employee = { id, ...person, level: HIGHEST_LEVEL, department: "", function: "" };
      await enrol(staff, work, employee, operatorRoles(rolesOf(config)).slice(0, 1));
      const password_hash = password === undefined ? null : await hashPassword(password);
      await Promise.all([employeeStore.setPasswordHash(db, id, password_hash), linkStore.withdraw(db, null)]);
      return { id, password_hash };
    },
  });
}
