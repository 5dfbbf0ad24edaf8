import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import * as cedar from "@cedar-policy/cedar-wasm/nodejs";
import * as fc from "fast-check";
import { readConfigFolder } from "@/app/config_folder.ts";
import { BLANK_ATTRIBUTES } from "@/kernel/attributes.ts";
import type { Question } from "@/kernel/decision.ts";
import type { Principal } from "@/kernel/principal.ts";
import { decide } from "@/subsystems/authorization/mod.ts";
import { policySetOf } from "@/subsystems/policy/mod.ts";
import { baselinePath } from "../process.ts";
import { alternate, type Bench, median } from "../suite.ts";

const GRANTS = fc.record({
  level: fc.integer({ min: 1, max: 3 }),
  plan: fc.constantFrom("free", "pro", "business", "enterprise"),
  total_days: fc.integer({ min: 1, max: 100 }),
  total_quota: fc.integer({ min: 0, max: 120 }),
  in_case: fc.boolean(),
  present: fc.boolean(),
  authenticated: fc.boolean(),
  minutes_since_authentication: fc.integer({ min: 0, max: 40 }),
  may_ask: fc.boolean(),
}, { noNullPrototype: true });
type Grant = typeof GRANTS extends fc.Arbitrary<infer Value> ? Value : never;

/** One whole decision on a grant, in process: the permission, and the seven policies that govern it. */
export default async function decision(bench: Bench): Promise<void> {
  const config = await readConfigFolder(fileURLToPath(new URL("../../config", import.meta.url)), [
    policySetOf,
  ]);
  await prepareCedar();
  const grants = await fc.sample(GRANTS, { seed: 1, numRuns: bench.scaled(20_000) });
  const ours = grants.map(questionOf);
  const theirs = grants.map(cedarCallOf);

  for (const [index, [principal, question]] of ours.entries()) {
    const answer = cedar.statefulIsAuthorized(theirs[index]!);
    assert(answer.type === "success");
    assert.deepEqual(
      decide(config, principal, question).reasons.map(({ code }) => code).sort(),
      answer.response.diagnostics.reason.filter((id) => id !== "permitted").sort(),
    );
  }

  const microseconds = <Input>(inputs: Input[], run: (input: Input) => unknown) => (): Promise<number> => {
    const start = performance.now();
    for (const input of inputs) run(input);
    return Promise.resolve((performance.now() - start) * 1000 / inputs.length);
  };
  const samples = await alternate({
    Countersign: microseconds(ours, ([principal, question]) => decide(config, principal, question)),
    "Cedar, WebAssembly": microseconds(theirs, cedar.statefulIsAuthorized),
  }, 5);
  bench.report(
    `One decision in process: ${grants.length} grants`,
    Object.entries(samples).map(([engine, times]) => ({
      engine,
      µs: median(times),
      ratio: median(times) / median(samples.Countersign),
    })),
  );
}

function questionOf(
  { level, plan, total_days, total_quota, in_case, ...contact }: Grant,
): [Principal, Question] {
  const position = { level, department: "support", function: "representative" };
  return [
    { kind: "employee", id: "emp_1", name: "", active: true, permissions: ["changes.grant"], position },
    {
      permission: "changes.grant",
      attributes: {
        action: "change.grant",
        account: { ...BLANK_ATTRIBUTES.account, plan },
        contact: { ...BLANK_ATTRIBUTES.contact, ...contact },
        change: { ...BLANK_ATTRIBUTES.change, kind: "grant", total_days, total_quota, in_case },
      },
    },
  ];
}

/** Cedar at its best: policies parsed once, no entities or schema, and only the attributes that are read. */
function cedarCallOf(grant: Grant): cedar.StatefulAuthorizationCall {
  return {
    principal: { type: "Employee", id: "emp_1" },
    action: { type: "Action", id: "grant" },
    resource: { type: "Account", id: "acc_1" },
    context: { ...grant, active: true, permissions: ["changes.grant"] },
    preparsedPolicySetId: "grant",
    entities: [],
  };
}

async function prepareCedar(): Promise<void> {
  const source = await Deno.readTextFile(baselinePath("grant.cedar"));
  const byId = [...source.matchAll(/@id\("(\w+)"\)([^;]+;)/g)].map(([, id, policy]) => [id, policy]);
  assert.equal(
    cedar.preparsePolicySet("grant", { staticPolicies: Object.fromEntries(byId) }).type,
    "success",
  );
}
