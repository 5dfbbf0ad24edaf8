import assert from "node:assert/strict";
import { currentConfig } from "@/app/system.ts";
import { directory } from "@/subsystems/inquiry/infra/directory.ts";
import { Sight } from "@/subsystems/inquiry/usecase/sight.ts";
import { startInstance } from "../support/instance.ts";

Deno.test("a long replay hides the same accounts before and after it has decided them all", async () => {
  await using app = await startInstance();
  // More than one load of them, and before the demo's in order.
  await app.sql`
    with named as (insert into organizations (id, name) select 'org_' || n, 'Firm' from generate_series(1, 1100) n)
    insert into accounts (id, organization_id, external_id, created_at, changed_at)
    select 'acc_00' || n, 'org_' || n, n, now(), now() from generate_series(1, 1100) n`;
  const ids = [null, ...(await app.sql`select id from accounts`).map(({ id }) => id)];
  const scope = {
    db: app.system.runtime.db,
    config: await currentConfig(app.system),
    now: app.clock(),
    principal: { permissions: ["accounts.read"] },
    mayRead: ({ plan }) => plan !== "enterprise",
  };
  const sight = new Sight(scope, directory);
  for (const given of [ids, []]) {
    const readable = await sight.screen(given, 10);
    assert.deepEqual(ids.filter((id) => !readable(id)), [await app.accountId("hazel")]);
  }
  const unmet = await new Sight(scope, directory).screen([], 0);
  assert.deepEqual(ids.filter((id) => !unmet(id)), [await app.accountId("hazel")]);
  const blind = await new Sight({ ...scope, principal: { permissions: [] } }, directory).screen(ids, 0);
  assert.deepEqual(ids.filter(blind), [null]);
});
