import * as z from "zod";
import { reasonSchema } from "@/kernel/result.ts";
import { listRoutes } from "../define.ts";
import { cookieName } from "../http/session_cookie.ts";
import { perSystem, type System } from "../system.ts";
import type { Description } from "./described.ts";
import { operationOf } from "./operation.ts";
import { answerSchema } from "./schemas.ts";

const problemSchema = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string(),
  code: z.string().describe("The first reason's code. Programs should go by this."),
  reasons: z.array(reasonSchema),
});

const PROBLEM = {
  description: "An RFC 9457 problem. 401: no valid credential. 403: a wrong Origin, or not allowed. " +
    "404: missing or hidden. 409: wrong state. 413: too large. 422: invalid content. 429: wait for `Retry-After`.",
  content: { "application/problem+json": { schema: { $ref: "#/components/schemas/Problem" } } },
};

/** The document as JSON text. It is made from the handlers that are served, when it is first asked for. */
export const openApiDocument: (system: System) => Promise<string> = perSystem(async (system) => {
  const { origin } = system.settings;
  const paths: Record<string, Record<string, object>> = {};
  for (const { pattern, method, handler } of await listRoutes()) {
    if (!("summary" in handler)) continue;
    const path = pattern.replace(/:(\w+)/g, "{$1}");
    (paths[path] ??= {})[method.toLowerCase()] = operationOf(method, path, handler as Description, origin);
  }
  return JSON.stringify({
    openapi: "3.1.0",
    info: {
      title: "Countersign",
      version: "1",
      description: "JSON is snake_case, and instants are RFC 3339 in UTC. " +
        "A list takes `limit` and `after`, and gives `next`, which is null on its last page.",
    },
    servers: [{ url: origin }],
    paths: Object.fromEntries(Object.keys(paths).sort().map((path) => [path, paths[path]])),
    components: {
      schemas: { Problem: answerSchema(problemSchema) },
      responses: { Problem: PROBLEM },
      securitySchemes: {
        session: {
          type: "apiKey",
          in: "cookie",
          name: cookieName(system),
          description: "From `POST /api/v1/session`.",
        },
        api_key: { type: "http", scheme: "bearer", description: "An API key with the operation's scope." },
        link_token: { type: "http", scheme: "bearer", description: "A tenant's link token." },
      },
    },
  });
});
