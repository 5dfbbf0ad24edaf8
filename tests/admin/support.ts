import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { setupToken as offered } from "@/app/areas/admin.ts";
import { prepareDatabase } from "@/app/database_setup.ts";
import { openSystem } from "@/app/open_system.ts";
import { readSettings } from "@/app/settings.ts";
import { PASSWORD, Staff } from "../support/client.ts";
import { environment } from "../support/instance.ts";
import { ROOT } from "../support/script.ts";

/** A migrated database with a configuration and nothing else, as `deno task start` leaves it. */
export function emptyTemplate(configDir = join(ROOT, "config")) {
  return {
    name: `empty ${configDir}`,
    async build(place) {
      const system = await openSystem(
        readSettings(environment(place, { COUNTERSIGN_CONFIG_DIR: configDir })),
      );
      await prepareDatabase(system, "always").finally(() => system.close());
    },
  };
}

export async function setupToken(app) {
  return await offered(app.system) ?? undefined;
}

/** The holder of the cookie that a response set. */
export function holder(app, response) {
  assert.equal(response.status, 204, response.text);
  return new Staff(app.url, {
    ...app.anonymous.headers,
    cookie: response.headers.get("set-cookie").split(";")[0],
  });
}

export function accept(app, token, password = PASSWORD) {
  return app.anonymous.post("/api/v1/invitation", { token, password });
}

export function signIn(app, email, password = PASSWORD) {
  return app.anonymous.post("/api/v1/session", { email, password });
}

export async function cliJson(app, ...argv) {
  const { code, out, err } = await app.cli(...argv, "--json");
  assert.equal(code, 0, out + err);
  return JSON.parse(out);
}

/** Invites someone on the command line, and signs them in by their link. */
export async function hire(app, email, role, ...options) {
  const { token } = await cliJson(app, "staff", "invite", email, "--name", role, "--role", role, ...options);
  return holder(app, await accept(app, token));
}

export function assertRefused(response, status, code) {
  assert.deepEqual([response.status, response.body?.code], [status, code], response.text);
}

export async function isSignedIn(client) {
  return (await client.get("/api/v1/profile")).status === 200;
}

/** A copy of the bundled config folder that a test may edit. */
export function configCopy() {
  const path = Deno.makeTempDirSync();
  const restore = () => cpSync(join(ROOT, "config"), path, { recursive: true });
  restore();
  return {
    path,
    env: { COUNTERSIGN_CONFIG_DIR: path },
    restore,
    edit(file, from, to) {
      const text = Deno.readTextFileSync(join(path, file));
      assert.notEqual(text.replace(from, to), text, `${file} does not hold ${from}`);
      Deno.writeTextFileSync(join(path, file), text.replace(from, to));
    },
    [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }),
  };
}
