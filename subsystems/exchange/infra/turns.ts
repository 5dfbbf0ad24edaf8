import { type Fragment, sql, write } from "@/adapters/database/connection.ts";
import type { Turns } from "../usecase/ports.ts";

export const turns: Turns = {
  async forImport(db) {
    await write(db)`select pg_advisory_xact_lock(hashtext('countersign.import'))`;
  },

  // Calls that waited out an import would fill the pool, and stop entitlement checks with it.
  async forOneAccount(db, names, externalId) {
    const run = sql(db);
    const noImport = (): Fragment => run`pg_try_advisory_xact_lock_shared(hashtext('countersign.import'))`;
    const [[{ free }]] = await Promise.all([
      run<[{ free: boolean }]>`select ${noImport()} as free`,
      ...names.map((name) =>
        run`select pg_advisory_xact_lock(hashtextextended(${name}, 0)) where ${noImport()}`
      ),
      run`select from accounts where external_id = ${externalId} and ${noImport()} for no key update`,
    ]);
    return free;
  },
};
