import * as z from "zod";
import { entryOf } from "@/kernel/config.ts";
import { idSchema, keySchema } from "@/kernel/ids.ts";
import { Refusal, refuse } from "@/kernel/result.ts";
import { mailboxIn, MOST_QUEUED_JOBS, registry } from "@/subsystems/tenant/mod.ts";
import { type ChangeKind, changeKind } from "./change_kind.ts";
import { onTenant } from "./tenant_plan.ts";

export const tenantJob: ChangeKind = changeKind({
  kind: "tenant_job",
  title: "Run a tenant job",
  description: "Ask the account's tenant to run a job, for real or as a dry run. It reports counts only.",
  permission: "changes.tenant",
  fields: z.strictObject({
    job: keySchema.describe("The job to run."),
    mailbox_id: idSchema.optional().describe("The mailbox to run it on, for a job that works on one."),
    dry_run: z.boolean().default(true).describe("Only count what it would change."),
  }),

  plan: onTenant((_scope, { tenant, content, schema, queued_jobs }, { job, mailbox_id, dry_run }) => {
    const declared = entryOf(schema.jobs, job);
    if (!declared) {
      return refuse(
        "unknown_job",
        `There is no such job. There are: ${Object.keys(schema.jobs).join(", ")}.`,
      );
    }
    if ((declared.scope === "mailbox") !== (mailbox_id !== undefined)) {
      const works = mailbox_id ? "the whole tenant, so name no mailbox" : "one mailbox, so name one";
      return refuse("invalid_input", `mailbox_id: ${declared.label} works on ${works}.`);
    }
    const mailbox = mailbox_id ? mailboxIn(content, mailbox_id) : undefined;
    if (mailbox instanceof Refusal) return mailbox;
    if (queued_jobs >= MOST_QUEUED_JOBS) return refuse("job_queue_full");
    return {
      summary: `${declared.label}, ${dry_run ? "as a dry run" : "for real"}`,
      diff: [
        { name: "job", label: "Job", before: null, after: declared.label },
        ...mailbox ? [{ name: "mailbox", label: "Mailbox", before: null, after: mailbox.label }] : [],
        { name: "dry_run", label: "Dry run", before: null, after: dry_run },
      ],
      attributes: { job, dry_run },
      async apply(work, { id: change_id }) {
        const queued = { tenant_id: tenant.id, job, mailbox_id: mailbox_id ?? null, dry_run, change_id };
        return { job_id: await registry.queueJob(work, queued) };
      },
    };
  }),
});
