import * as z from "zod";
import { sha256Hex } from "@/kernel/secrets.ts";
import { staffPrincipal } from "@/subsystems/access/mod.ts";
import { actingFor, CLIENT_PREFIX, clientStore } from "@/subsystems/mcp/mod.ts";
import type { Area } from "../area.ts";
import { parseEnvironment } from "../settings.ts";
import { currentConfig, perSystem } from "../system.ts";

const variables = z.object({ COUNTERSIGN_MCP: z.enum(["on", "off"], "expected on or off").default("off") });

export const mcpIsOn = perSystem(({ settings }) =>
  parseEnvironment(variables, settings.env).COUNTERSIGN_MCP === "on"
);

/** Staff's own AI clients. */
export const mcp: Area = {
  checkSettings: mcpIsOn,
  bearers: [{
    prefix: CLIENT_PREFIX,
    channel: "mcp",
    paths: ["/mcp"],
    requestsPerMinute: 600,
    async principal(system, secret) {
      const { db, clock } = system.runtime;
      const [client, config] = await Promise.all([
        clientStore.liveBySecretHash(db, sha256Hex(secret), clock()),
        currentConfig(system),
      ]);
      return client && actingFor(staffPrincipal(config, client.owner), client);
    },
  }],
};
