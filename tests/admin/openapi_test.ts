import { validate } from "@readme/openapi-parser";
import assert from "node:assert/strict";
import * as z from "zod";
import { listRoutes } from "@/app/define.ts";
import { isForPrograms } from "@/app/http/problem.ts";
import { startInstance } from "../support/instance.ts";

/** Probes, and addresses that a protocol of their own describes. */
const UNLISTED = ["/healthz", "/readyz", "/.well-known/jwks.json", "/mcp"];

Deno.test("the OpenAPI document", async (t) => {
  await using app = await startInstance();
  const document = await app.anonymous.ok("GET", "/api/v1/openapi.json");
  const { paths } = document;
  const bodyOf = (part) => part.content["application/json"].schema;

  await t.step("passes a public validator", async () => {
    const result = await validate(structuredClone(document));
    assert.deepEqual([result.errors, result.warnings, result.valid], [undefined, [], true]);
  });

  await t.step("holds every route that programs call", async () => {
    const routes = (await listRoutes()).filter(({ pattern }) =>
      isForPrograms(pattern) && !UNLISTED.includes(pattern)
    );
    assert.ok(routes.length > 40);
    const missing = routes
      .filter(({ pattern, method }) => !paths[pattern.replace(/:(\w+)/g, "{$1}")]?.[method.toLowerCase()])
      .map(({ pattern, method }) => `${method} ${pattern}`);
    assert.deepEqual(missing, [], "Build these with endpoint(), or wrap them in described()");
  });

  await t.step("names each operation's credentials", () => {
    const credentials = (method, path) => paths[path][method].security.flatMap(Object.keys);
    assert.deepEqual(credentials("post", "/api/v1/session"), []);
    assert.deepEqual(credentials("post", "/agents/{case_id}/messages"), ["session"]);
    assert.deepEqual(credentials("post", "/api/v1/tenants"), ["session", "api_key"]);
    assert.deepEqual(credentials("post", "/ofrep/v1/evaluate/flags/{key}"), ["api_key"]);
    assert.deepEqual(credentials("post", "/ingest/v1/metrics"), ["link_token"]);
  });

  await t.step("divides the input among path, query and body", () => {
    const search = paths["/api/v1/accounts"].get.parameters.find(({ name }) => name === "query");
    assert.deepEqual([search.in, search.required], ["query", true]);
    const prepare = paths["/api/v1/cases/{case_id}/changes"].post;
    assert.deepEqual(prepare.parameters.map((one) => `${one.in} ${one.name}`), [
      "path case_id",
      "header Origin",
    ]);
    const grant = bodyOf(prepare.requestBody).oneOf.find(({ properties }) =>
      properties.kind.const === "grant"
    );
    assert.deepEqual(grant.required.sort(), ["days", "feature", "kind", "reason"]);
    assert.equal(grant.properties.case_id, undefined);
  });

  await t.step("describes the answers that are really given", async () => {
    const rep = await app.signIn("rep1");
    const change = await rep.prepare(await rep.openCase("alder"), { feature: "sso", days: 30 });
    const schema = z.fromJSONSchema(bodyOf(paths["/api/v1/changes/{change_id}"].get.responses[200]));
    schema.parse(await rep.confirm(change));
    assert.equal(schema.safeParse({ ...change, status: "unheard of" }).success, false);
    z.fromJSONSchema(document.components.schemas.Problem).parse((await rep.get("/api/v1/staff")).body);
  });
});
