import { contentsOf } from "@/adapters/database/contents.ts";
import { assertUsable } from "@/adapters/database/reach.ts";
import { DEMO_COMMAND } from "./cli/command_name.ts";
import { isPrepared, prepareDatabase } from "./database_setup.ts";
import { prepareDemo } from "./demo.ts";
import { assertChainSecret } from "./evidence/chain_secret.ts";
import type { System } from "./system.ts";

/** Throws, saying what to change, unless this instance can serve from its database. Migrates it if need be. */
export async function prepareToServe(system: System, mode: "demo" | "real"): Promise<void> {
  const { runtime: { db }, settings: { databaseUrl } } = system;
  // Alone, because other statements would hide a pooler that mixes them up.
  await assertUsable(db, databaseUrl);
  const [contents, prepared] = await Promise.all([
    contentsOf(db),
    mode === "real" && !!databaseUrl && isPrepared(system),
    assertChainSecret(system),
  ]);

  if (mode === "demo") return prepareDemo(system);
  if (contents === "demo") {
    throw new Error(
      `This database holds the demo. Serve it with \`${DEMO_COMMAND}\`, or choose another database.`,
    );
  }
  if (!prepared) await prepareDatabase(system, databaseUrl ? "first" : "always");
}
