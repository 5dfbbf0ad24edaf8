import * as z from "zod";
import { contentsOf, dropEverything, markAsDemo } from "@/adapters/database/contents.ts";
import { lockSchema } from "@/adapters/database/migrate.ts";
import { loadAccounts } from "@/demo/accounts.ts";
import { loadStaff, setDemoPassword } from "@/demo/staff.ts";
import { orThrow } from "@/kernel/result.ts";
import { action } from "@/kernel/templates.ts";
import { hashPassword } from "@/subsystems/internal_identity/mod.ts";
import { AREAS } from "./areas/mod.ts";
import { commandLineCall } from "./command.ts";
import { prepareDatabase } from "./database_setup.ts";
import type { System } from "./system.ts";

const NOT_A_DEMO = "This database is neither empty nor marked as a demo, so it was left as it is.";

/** A generated password comes from the secret, so it is the same after a restart and on every instance. */
export function demoPassword({ settings, keyring }: System): string {
  return settings.demoPassword ??
    keyring("demo password")[0].bytes.toHex().slice(0, 16).replace(/(....)(?!$)/g, "$1-");
}

const loadDemo = action({
  action: "demo.load",
  permission: "system.configure",
  input: z.strictObject({ password_hash: z.string() }),
  async lock({ db }) {
    await lockSchema(db);
    return { contents: await contentsOf(db) };
  },
  async execute(work, { password_hash }, { contents }) {
    if (contents === "real") throw new Error(NOT_A_DEMO);
    if (contents === "empty") {
      await markAsDemo(work.db);
      const accountIds = await loadAccounts(work, await loadStaff(work));
      for (const area of AREAS) await area.loadDemo?.(work, accountIds);
    }
    await setDemoPassword(work, password_hash);
  },
});

/** Loads the demo into an empty database, leaves a demo database's data alone, and refuses any other. */
export async function prepareDemo(system: System): Promise<void> {
  if (await contentsOf(system.runtime.db) === "real") throw new Error(NOT_A_DEMO);
  await prepareDatabase(system, system.settings.databaseUrl ? "first" : "always");
  orThrow(
    await loadDemo(await commandLineCall(system), {
      password_hash: await hashPassword(demoPassword(system)),
    }),
  );
}

export async function resetDemo(system: System): Promise<void> {
  await system.runtime.transaction(async (transaction) => {
    await lockSchema(transaction);
    if (await contentsOf(transaction) === "real") throw new Error(NOT_A_DEMO);
    await dropEverything(transaction);
  });
  await prepareDemo(system);
}
