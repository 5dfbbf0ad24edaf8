import assert from "node:assert/strict";
import { tracedDecisions } from "@/adapters/tracing.ts";
import { REQUEST_SPANS } from "@/app/http/request_spans.ts";
import { freePort } from "@/bench/process.ts";
import { DEPLOY_DENO, launch } from "../deploy/programs.ts";
import { PASSWORD, Staff } from "../support/client.ts";
import { freshDatabase } from "../support/database.ts";
import { DEMO, environment, eventually, SECRET } from "../support/instance.ts";
import { ROOT } from "../support/script.ts";
import { chat, says, scriptedModel } from "../support/scripted_model.ts";

/** Takes OTLP as JSON on loopback, and takes webhooks too. */
function collector() {
  const bodies = [];
  const server = Deno.serve({ port: 0, hostname: "127.0.0.1", onListen() {} }, async (request) => {
    bodies.push({ path: new URL(request.url).pathname, text: await request.text() });
    return Response.json({});
  });
  const sent = (path) => bodies.filter((body) => body.path.startsWith(path)).map(({ text }) => text);
  const url = `http://127.0.0.1:${server.addr.port}`;
  return {
    url,
    env: {
      OTEL_DENO: "true",
      OTEL_EXPORTER_OTLP_PROTOCOL: "http/json",
      OTEL_EXPORTER_OTLP_ENDPOINT: url,
      OTEL_BSP_SCHEDULE_DELAY: "100",
    },
    sent,
    spans: () =>
      sent("/v1/traces").flatMap((text) => JSON.parse(text).resourceSpans)
        .flatMap(({ scopeSpans }) => scopeSpans).flatMap(({ spans }) => spans)
        .map((span) => ({
          ...span,
          ...Object.fromEntries(span.attributes.map(({ key, value }) => [key, Object.values(value)[0]])),
        })),
    [Symbol.asyncDispose]: () => server.shutdown(),
  };
}

Deno.test("spans cover requests, decisions, model calls and the sweep, and hold nothing that was typed", async () => {
  await using traces = collector();
  await using model = scriptedModel();
  const place = await freshDatabase(DEMO);
  await using _ = { [Symbol.asyncDispose]: place.drop };
  const url = `http://127.0.0.1:${freePort()}`;
  const env = environment(place, {
    ...model.env,
    PORT: new URL(url).port,
    COUNTERSIGN_ORIGIN: url,
    COUNTERSIGN_WEBHOOKS: "on",
    COUNTERSIGN_WEBHOOK_NETWORKS: "127.0.0.1",
    ...traces.env,
  });
  const run = (...args) => launch([DEPLOY_DENO ?? Deno.execPath(), "run", "-A", ...args], { cwd: ROOT, env });
  await using server = run("main.ts", "--demo");
  await server.prints(/Countersign is at/);

  const [rep, operator] = [await Staff.signIn(url, url, "rep1"), await Staff.signIn(url, url, "operator")];
  const hook = new URLSearchParams({ url: `${traces.url}/hooks/Zebra?Zebra`, events: "approval.requested" });
  assert.equal((await operator.post("/admin/webhooks", String(hook))).status, 201);
  for (const path of ["/api/v1/accounts?query=Zebra", "/invitation/Zebra", "/Zebra"]) await rep.get(path);
  await (await fetch(`${url}/api/v1/accounts/Zebra/entitlements`, { headers: { "user-agent": "Zebra" } }))
    .text();
  const caseId = await rep.openCase("birch");
  await rep.make(caseId, { feature: "sso", days: 30, reason: "Zebra" });
  const counted = {
    choices: [{ message: says("Zebra") }],
    usage: { prompt_tokens: 7, completion_tokens: 3 },
  };
  model.script(Response.json(counted), Response.json({ error: { message: "Zebra" } }, { status: 503 }));
  await chat(rep, caseId, "Zebra");
  await chat(rep, caseId, "Zebra");
  await eventually(() => assert.equal(traces.sent("/hooks").length, 1));
  assert.equal((await run("cli.ts", "sweep", "--demo").ended).code, 0);
  const { records } = await (await Staff.signIn(url, url, "auditor")).ok(
    "GET",
    "/api/v1/audit/records?action=accounts.find",
  );
  const { text } = await server.stop();

  const spans = traces.spans();
  const find = (wanted) => {
    const found = spans.find((span) => Object.entries(wanted).every(([name, value]) => span[name] == value));
    assert.ok(found, `No span has ${JSON.stringify(wanted)}`);
    return found;
  };
  const search = find({ name: "GET /api/v1/accounts", traceId: records[0].trace_id });
  find({ name: "decision", parentSpanId: search.spanId, "countersign.permission": "accounts.read" });
  find({ name: "decision", "countersign.action": "change.grant", "countersign.outcome": "needs_approval" });
  const logged = (wanted) =>
    text.split("\n").filter((line) => line.startsWith("{")).map((line) => JSON.parse(line))
      .find(({ event }) => event === wanted);
  find({
    "http.route": "/api/v1/accounts/:account_id/entitlements",
    traceId: logged("request_refused").trace_id,
  });
  find({ name: "chat scripted", "gen_ai.usage.input_tokens": 7, "gen_ai.usage.output_tokens": 3 });
  find({ name: "chat scripted", "error.type": "model_down", traceId: logged("model_failed").trace_id });
  find({ name: "sweep outbox", parentSpanId: find({ name: "sweep" }).spanId });

  const exported = [...traces.sent("/v1/traces"), ...traces.sent("/v1/metrics")].join("\n");
  for (const hidden of ["Zebra", "birch", "demo.example", caseId, PASSWORD, SECRET]) {
    assert.ok(!exported.toLowerCase().includes(hidden.toLowerCase()), `${hidden} was exported`);
  }
  assert.doesNotMatch(text, /Zebra/);
});

Deno.test("the set-up link is printed, and does not reach the collector", async () => {
  await using traces = collector();
  const place = await freshDatabase({ name: "nothing", build: () => Promise.resolve() });
  await using _ = { [Symbol.asyncDispose]: place.drop };
  const port = freePort();
  const env = environment(place, { PORT: String(port), ...traces.env });
  await using server = launch([Deno.execPath(), "run", "-A", "main.ts"], { cwd: ROOT, env });
  await server.prints(/Countersign is at/);
  await (await fetch(`http://127.0.0.1:${port}/api/v1/cases`)).text();
  const [, token] = /\/setup\/(\S+)/.exec((await server.stop()).text);
  assert.match(traces.sent("/v1/logs").join(), /request_refused/);
  assert.ok(!traces.sent("/").join().includes(token));
});

Deno.test("with tracing off, neither a request nor a decision passes through anything more", () => {
  const decide = () => {};
  assert.equal(tracedDecisions(decide), decide);
  assert.deepEqual(REQUEST_SPANS, []);
});
