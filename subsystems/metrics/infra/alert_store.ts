import { json, sql } from "@/adapters/database/connection.ts";
import { type Alert, ALERT_KINDS } from "../model/health.ts";
import type { AlertStore } from "../usecase/ports.ts";
import { troubled } from "./fleet_order.ts";

export const alertStore: AlertStore = {
  async lock(transaction) {
    await sql(transaction)`select pg_advisory_xact_lock(hashtext('countersign.alerts'))`;
  },

  async open(db, tenantIds) {
    return await sql(db)<Alert[]>`
      select * from tenant_alerts where tenant_id = any(${tenantIds}) and cleared_at is null`;
  },

  async outOfStep(db, quietBefore) {
    const rows = await sql(db)`
      select tenant_id from (
        select * from (${troubled(db, quietBefore)}) t
        where not exists (select from tenants where id = t.tenant_id and decommissioned_at is not null)
        union all
        select tenant_id, 2 ^ (${ALERT_KINDS.length} - array_position(${[...ALERT_KINDS]}::text[], kind))
        from tenant_alerts where tenant_id is not null and cleared_at is null
      ) ranks group by tenant_id having sum(rank) <> 0 order by tenant_id`;
    return rows.map(({ tenant_id }) => tenant_id);
  },

  async openForFleet(db) {
    return await sql(db)<Alert[]>`
      select * from tenant_alerts where tenant_id is null and cleared_at is null order by id`;
  },

  async countOpen(db) {
    const rows = await sql(db)`
      select kind, count(*) from tenant_alerts where tenant_id is not null and cleared_at is null group by kind`;
    return Object.fromEntries(rows.map(({ kind, count }) => [kind, count]));
  },

  async newest(db, tenantId, count) {
    return await sql(db)<Alert[]>`
      select * from tenant_alerts where tenant_id = ${tenantId} order by id desc limit ${count}`;
  },

  async save(db, alerts) {
    await sql(db)`
      insert into tenant_alerts select * from jsonb_populate_recordset(null::tenant_alerts, ${
      json(db, alerts)
    })
      on conflict (id) do update set cleared_at = excluded.cleared_at`;
  },
};
