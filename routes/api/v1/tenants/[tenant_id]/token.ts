import * as z from "zod";
import { define } from "@/app/define.ts";
import { endpoint } from "@/app/http/endpoint.ts";
import { provisioning } from "@/subsystems/tenant/mod.ts";

export const handler = define.handlers({
  POST: endpoint(provisioning.rotateToken, {
    summary: "Issue a new link token; the old one works for another day",
    status: 201,
    returns: z.object({ token: z.string() }),
  }),
  DELETE: endpoint(provisioning.revokeTokens, {
    summary: "Revoke one link token, or all of them",
    returns: z.object({ revoked: z.int() }),
  }),
});
