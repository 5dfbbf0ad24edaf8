import { ADMIN_TABS } from "@/components/admin/tabs.ts";
import { LIMITS } from "@/kernel/limits.ts";
import { orThrow } from "@/kernel/result.ts";
import { setup, staffStore } from "@/subsystems/access/mod.ts";
import { linkStore, sessionStore } from "@/subsystems/account/mod.ts";
import { SYSTEM_IDENTITIES } from "@/subsystems/internal_identity/mod.ts";
import { keyCommands } from "../admin/key_commands.ts";
import { staffCommands } from "../admin/staff_commands.ts";
import type { Area } from "../area.ts";
import { signOnSettings } from "../sign_on/settings.ts";
import { callAs, type System } from "../system.ts";

/** A new one each time, while there is no staff. */
export async function setupToken(system: System): Promise<string | null> {
  if (await staffStore.anyone(system.runtime.db)) return null;
  return orThrow(await setup.offer(await callAs(system, SYSTEM_IDENTITIES.setup), {})).token;
}

/** Staff, their sign-in, and API keys. */
export const admin: Area = {
  links: [{ href: "/admin", label: "Admin", permissions: ADMIN_TABS.flatMap((tab) => tab.permissions) }],
  checkSettings: (system) => void signOnSettings(system),
  publicPaths: [
    "/sign-in/",
    "/setup/",
    "/invitation/",
    "/api/v1/setup",
    "/api/v1/invitation",
    "/api/v1/openapi.json",
  ],
  commands: [...staffCommands, ...keyCommands],

  stages: [
    {
      name: "expired_sessions",
      run: ({ runtime }) => sessionStore.dropExpired(runtime.db, runtime.clock(), LIMITS.sweep_batch),
    },
    {
      name: "expired_links",
      run: ({ runtime }) => linkStore.dropExpired(runtime.db, runtime.clock(), LIMITS.sweep_batch),
    },
  ],

  async onServing(system) {
    const token = await setupToken(system);
    if (!token) return [];
    return [
      "",
      "There is no staff yet. Create the first operator at this link, which works once, for a day:",
      `  ${system.settings.origin}/setup/${token}`,
    ];
  },
};
