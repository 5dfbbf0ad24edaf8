import * as z from "zod";
import { define } from "@/app/define.ts";
import { endpoint } from "@/app/http/endpoint.ts";
import { clientListSchema, clients } from "@/subsystems/mcp/mod.ts";

export const handler = define.handlers({
  GET: endpoint(clients.list, { summary: "List your MCP clients", returns: clientListSchema }),
  POST: endpoint(clients.register, {
    summary: "Register an MCP client of your own",
    status: 201,
    returns: z.object({ id: z.string(), secret: z.string(), expires_at: z.iso.datetime() }),
  }),
});
