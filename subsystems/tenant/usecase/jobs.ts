import * as z from "zod";
import { idSchema } from "@/kernel/ids.ts";
import { LIMITS } from "@/kernel/limits.ts";
import { type Refusal, refuse } from "@/kernel/result.ts";
import { action, machine } from "@/kernel/templates.ts";
import type { UseCase, Work } from "@/kernel/use_case.ts";
import { tenantJobSchema } from "../model/tenant.ts";
import type { JobEnd, JobStore } from "./ports.ts";

export const queuedJobsSchema = z.object({
  jobs: z.array(tenantJobSchema.pick({ id: true, job: true, mailbox_id: true, dry_run: true })),
});

/** The one way that a job ends. Gives the number that were still queued. */
export async function endJobs(jobs: JobStore, work: Work, ids: string[], end: JobEnd): Promise<number> {
  const ended = await jobs.end(work.db, ids, end, work.now);
  for (const { id: job_id, tenant_id, account_id, change_id } of ended) {
    const details = { tenant_id, job_id, ...end };
    work.record("tenant_job.end", { subject: account_id, case_id: null, change_id, details });
    work.publish({ topic: "tenant.job_ended", payload: { tenant_id, job_id } });
  }
  return ended.length;
}

/** A job is listed until its result arrives or its deadline comes, so it is delivered at least once. */
export function queuedJobs(jobs: JobStore): UseCase<z.infer<typeof queuedJobsSchema>> {
  return machine({
    action: "link.jobs",
    permission: "link.use",
    input: z.object({}),
    answer: async ({ db, principal, now }) =>
      queuedJobsSchema.parse({
        jobs: (await jobs.queued(db, principal.id)).filter((job) => now < job.expires_at),
      }),
  });
}

/**
 * The first result stands. It alone is audited: a refusal is handed back as output, past the template's record, so
 * that a tenant cannot lengthen the chain at will.
 */
export function reportResult(jobs: JobStore): UseCase<{ refusal?: Refusal }> {
  const count = z.int().min(0);
  return action({
    action: "link.job_result",
    permission: "link.use",
    input: z.strictObject({
      job_id: idSchema,
      status: z.enum(["succeeded", "failed"]),
      counts: z.strictObject({ would_change: count, changed: count }),
    }),
    async execute(work, { job_id, status, counts }) {
      const own = (await jobs.byId(work.db, job_id))?.tenant_id === work.principal.id;
      if (own && await endJobs(jobs, work, [job_id], { status, ...counts })) return {};
      work.unchanged();
      if (!own) return { refusal: refuse("not_found") };
      const first = (await jobs.byId(work.db, job_id))!;
      const repeats = first.status === status && first.would_change === counts.would_change &&
        first.changed === counts.changed;
      return repeats ? {} : { refusal: refuse("job_ended") };
    },
  });
}

/** Ends the jobs that no tenant reported in time. Gives their number. */
export function expireJobs(jobs: JobStore): UseCase<number> {
  return action({
    action: "tenant_jobs.expire",
    permission: "system.expire",
    input: z.strictObject({}),
    async execute(work) {
      const due = await jobs.pastDeadline(work.db, work.now, LIMITS.sweep_batch);
      const ended = await endJobs(jobs, work, due, { status: "expired", would_change: null, changed: null });
      if (ended === 0) work.unchanged();
      return ended;
    },
  });
}
