import type { Counters, Db } from "@/kernel/ports.ts";
import type { Clock, Instant } from "@/kernel/time.ts";
import { one, sql } from "./database/connection.ts";

export function counters(db: Db, clock: Clock): Counters {
  /** One statement, in which each step counts only if the one before it did. */
  async function takeEach(limits: Record<string, number>, windowEnd: Instant): Promise<Instant | null> {
    if (Object.values(limits).some((limit) => limit < 1)) return windowEnd;
    const [run, now, keys] = [sql(db), clock(), Object.keys(limits)];
    const steps = Object.entries(limits).map(([key, limit], index) =>
      run`, ${run(`step${index + 1}`)} as (
        insert into counters as c (key, count, ends_at)
        select ${key}, 1, ${windowEnd} from ${run(`step${index}`)}
        on conflict (key) do update set
          count = case when c.ends_at <= ${now} then 1 else c.count + 1 end,
          ends_at = case when c.ends_at <= ${now} then excluded.ends_at else c.ends_at end
        where c.ends_at <= ${now} or c.count < ${limit}
        returning 1
      )`
    );
    const taken = keys.map((_, index) => run` union all select from ${run(`step${index + 1}`)}`);
    const { length } = await run`with step0 as (select) ${steps} select where false ${taken}`;
    if (length === keys.length) return null;
    const full = await one(
      run<{ ends_at: Instant }[]>`select ends_at from counters where key = ${keys[length]!}`,
    );
    return full?.ends_at ?? now;
  }

  return {
    take: (key, limit, windowEnd) => takeEach({ [key]: limit }, windowEnd),
    takeEach,
    async giveBack(key): Promise<void> {
      await sql(db)`update counters set count = count - 1 where key = ${key} and count > 0`;
    },
  };
}

/** Gives the number of ended windows that it removed. It waits for no row, so it cannot deadlock with `takeEach`. */
export async function dropEndedCounters(db: Db, now: Instant, most: number): Promise<number> {
  const dropped = await sql(db)`
    delete from counters
    where key in (select key from counters where ends_at <= ${now} limit ${most} for update skip locked)`;
  return dropped.count;
}
