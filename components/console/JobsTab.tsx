import type { VNode } from "preact";
import type { TenantJob } from "@/subsystems/tenant/mod.ts";
import { Badge } from "../Badge.tsx";
import { Card } from "../Card.tsx";
import { Empty } from "../Empty.tsx";
import { Table } from "../Table.tsx";
import type { Tone } from "../tone.ts";
import { formatNumber, keyInWords } from "../words.ts";
import { MailboxField } from "./MailboxesTab.tsx";
import { ProposalForm } from "./ProposalForm.tsx";
import { Ago } from "./Status.tsx";
import type { Frame } from "./TenantFrame.tsx";

const TONES: Record<TenantJob["status"], Tone> = {
  queued: "info",
  succeeded: "success",
  failed: "danger",
  expired: "warning",
  canceled: "neutral",
};
const COLUMNS = [
  "Job",
  "Mailbox",
  "Run",
  "Status",
  "Queued",
  ...["Would change", "Changed"].map((label) => ({ label, number: true })),
];

export function JobTable({ frame: { tenant, schema }, jobs }: { frame: Frame; jobs: TenantJob[] }): VNode {
  const mailboxOf = ({ mailbox_id }: TenantJob): string =>
    mailbox_id ? tenant.mailboxes.find(({ id }) => id === mailbox_id)?.label ?? "A removed mailbox" : "All";
  return (
    <Card title="Jobs" lead="The tenant reports counts alone. The rows behind them stay with it.">
      {jobs.length === 0
        ? <Empty title="No jobs yet">A job that is queued here runs in the tenant.</Empty>
        : (
          <Table label="Jobs" columns={COLUMNS}>
            {jobs.map((job) => (
              <tr key={job.id}>
                <th scope="row">
                  <a href={`/tenants/${tenant.id}/changes/${job.change_id}`}>
                    {schema.jobs[job.job]?.label ?? keyInWords(job.job)}
                  </a>
                </th>
                <td>{mailboxOf(job)}</td>
                <td>{job.dry_run ? "Dry run" : "For real"}</td>
                <td>
                  <Badge tone={TONES[job.status]}>{keyInWords(job.status)}</Badge>
                </td>
                <td>
                  <Ago at={job.queued_at} />
                </td>
                <td class="number">{job.would_change !== null && formatNumber(job.would_change)}</td>
                <td class="number">{job.changed !== null && formatNumber(job.changed)}</td>
              </tr>
            ))}
          </Table>
        )}
    </Card>
  );
}

export function JobForms({ frame }: { frame: Frame }): VNode {
  const typed = frame.refused?.form;
  return (
    <div class="grid wide">
      {Object.entries(frame.schema.jobs).map(([job, { label, description, scope }]) => (
        <Card key={job} title={label} lead={description}>
          <ProposalForm fields={{ kind: "tenant_job", job }} typed={typed} submit="Preview the job">
            {scope === "mailbox" && <MailboxField frame={frame} />}
            <input type="hidden" name="dry_run" value="false" />
            <label class="check">
              <input
                type="checkbox"
                name="dry_run"
                value="true"
                checked={typed?.get("job") !== job || typed.has("dry_run", "true")}
              />
              Dry run: only count what it would change
            </label>
          </ProposalForm>
        </Card>
      ))}
    </div>
  );
}
