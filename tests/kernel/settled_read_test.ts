import assert from "node:assert/strict";
import * as z from "zod";
import { callAs } from "@/app/system.ts";
import { refuse } from "@/kernel/result.ts";
import { read } from "@/kernel/templates.ts";
import { SYSTEM_IDENTITIES } from "@/subsystems/internal_identity/mod.ts";
import { eventually, startInstance } from "../support/instance.ts";

Deno.test("a read that settles its record early", async (test) => {
  await using app = await startInstance();
  const call = await callAs(app.system, SYSTEM_IDENTITIES.setup);
  const records = async (action) => (await app.sql`select from audit_records where action = ${action}`).count;
  const settling = (action, rest) =>
    read({
      action,
      permission: null,
      input: z.object({}),
      answer(scope) {
        scope.settle();
        return rest(scope);
      },
    })(call, {});

  await test.step("is recorded once, while its body runs", async () => {
    await settling("early.once", async (scope) => {
      await eventually(async () => assert.equal(await records("early.once"), 1));
      scope.settle();
    });
    assert.equal(await records("early.once"), 1);
  });

  await test.step("cannot leave a record that tells less than what happened", async () => {
    await assert.rejects(settling("early.refusal", () => refuse("not_found")), /after it was settled/);
    await assert.rejects(
      settling("early.note", (scope) => scope.note({ subject: "x" })),
      /after it was settled/,
    );
  });

  await test.step("gives no answer if its record fails", async () => {
    await app.sql`alter table audit_records add check (action <> 'early.lost')`;
    await assert.rejects(settling("early.lost", () => "the answer"), { code: "23514" });
  });
});
