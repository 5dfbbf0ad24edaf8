import { STATUS_CODES } from "node:http";
import type * as z from "zod";
import { isStaffPermission, KEY_SCOPES, type Permission } from "@/kernel/permissions.ts";
import { isPublic } from "../http/guard.ts";
import type { Description } from "./described.ts";
import { answerSchema, fieldOf, requestSchema, without } from "./schemas.ts";

type Credential = "session" | "api_key" | "link_token";

/** One method of one path, as OpenAPI 3.1 has it. */
export function operationOf(method: string, path: string, description: Description, origin: string): object {
  const { summary, useCase: { input, permission }, returns, otherAnswers = {}, requestHeaders = {} } =
    description;
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map((match) => match[1]!);
  const whole = requestSchema(input);
  const rest = without(whole, inPath);
  const credentials = isPublic(path) ? [] : credentialsFor(permission);
  const reads = method === "GET";
  const status = description.status ?? (returns ? 200 : 204);

  const parameters: object[] = [
    ...inPath.map((name) => ({
      name,
      in: "path",
      required: true,
      schema: fieldOf(whole, name) ?? { type: "string" },
    })),
    ...Object.entries(reads ? rest.properties ?? {} : {})
      .map(([name, schema]) => ({
        name,
        in: "query",
        required: rest.required?.includes(name) ?? false,
        schema,
      })),
    ...Object.entries(requestHeaders)
      .map(([name, description]) => ({ name, in: "header", description, schema: { type: "string" } })),
    ...reads && status !== 101 ? [] : originParameter(credentials, origin),
  ];
  const needsBody = Boolean(rest.required ?? rest.oneOf ?? rest.anyOf);
  const takesBody = !reads && (needsBody || Object.keys(rest.properties ?? {}).length > 0);

  return {
    operationId: `${method}${path.replace(/\/(api\/)?v1\//, "/")}`.toLowerCase().match(/[a-z0-9]+/g)!.join(
      "_",
    ),
    summary,
    description: permission && credentials.length ? `Needs \`${permission}\`.` : undefined,
    tags: [path.split("/")[path.startsWith("/api/") ? 3 : 1]!.replace(".json", "")],
    security: credentials.map((name) => ({ [name]: [] })),
    parameters,
    requestBody: takesBody
      ? { required: needsBody, content: { "application/json": { schema: rest } } }
      : undefined,
    responses: {
      [status]: answer(STATUS_CODES[status]!, returns),
      ...Object.fromEntries(
        Object.entries(otherAnswers).map(([other, one]) => [other, answer(one.description, one.returns)]),
      ),
      "4XX": { $ref: "#/components/responses/Problem" },
      "5XX": { $ref: "#/components/responses/Problem" },
    },
  };
}

function credentialsFor(permission: Permission | null): Credential[] {
  if (permission === "link.use") return ["link_token"];
  const staff: Credential[] = permission === null || isStaffPermission(permission) ? ["session"] : [];
  return KEY_SCOPES.some((scope) => scope === permission) ? [...staff, "api_key"] : staff;
}

/** Whatever changes anything needs an Origin, unless it comes with a bearer credential. */
function originParameter(credentials: Credential[], origin: string): object[] {
  if (credentials.length && !credentials.includes("session")) return [];
  return [{
    name: "Origin",
    in: "header",
    required: !credentials.includes("api_key"),
    description: "The application's own address. Browsers send it by themselves.",
    schema: { type: "string", enum: [origin] },
  }];
}

function answer(description: string, returns?: z.ZodType): object {
  return { description, content: returns && { "application/json": { schema: answerSchema(returns) } } };
}
