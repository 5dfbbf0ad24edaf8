/** A tenant as a case shows it. Labels and text values go in the view alone: the model gets ids, keys and numbers. */
import { percent, type StatusByMailbox } from "@/subsystems/metrics/mod.ts";
import {
  type LatestJobs,
  type MailboxSettings,
  rangeInWords,
  type SettingDeclaration,
  type SettingsSchema,
  type SettingValue,
  type TenantView,
} from "@/subsystems/tenant/mod.ts";
import type { Finding } from "./view.ts";

/** A result is repeated in every later prompt. */
const MOST_MAILBOXES_TOLD = 20;

const LINKS = {
  connected: "The tenant is connected, and its aggregates show nothing wrong.",
  quiet: "The tenant is quiet.",
  never_connected: "The tenant has never pulled its settings.",
  decommissioned: "The tenant was decommissioned.",
};

export function healthFinding({ tenant, health, mailboxes }: StatusByMailbox): Finding {
  const { link, last_pull_at, wanted_version, applied_version, failed_version, findings, figures } = health;
  const rateOf = ({ id }: MailboxSettings): number => mailboxes[id]!.correction_rate ?? -1;
  const worst = tenant.mailboxes.toSorted((a, b) => rateOf(b) - rateOf(a)).slice(0, MOST_MAILBOXES_TOLD)
    .map(({ id, label, usable }) => ({ id, label, usable, ...mailboxes[id]! }));
  const well = link === "connected" && findings.length === 0;
  return {
    result: {
      link,
      last_pull_at,
      settings_version: { wanted: wanted_version, applied: applied_version, failed: failed_version },
      findings,
      emails_24h: figures.volume,
      corrections_24h: figures.corrections,
      daily_correction_rate: figures.daily_correction_rate,
      mailbox_count: tenant.mailboxes.length,
      mailboxes: worst.map(({ id, usable, volume, correction_rate, poll_gaps, last_poll }) => ({
        mailbox_id: id,
        within_quota: usable,
        emails_24h: volume,
        correction_rate,
        poll_gaps,
        last_poll,
      })),
    },
    view: {
      title: "The tenant's health",
      tone: well ? "good" : "warn",
      lines: findings.length ? findings.map(({ message }) => message) : [LINKS[link]],
      facts: [
        { label: "Last pull", value: last_pull_at ? { instant: last_pull_at } : "Never" },
        { label: "Wanted version", value: String(wanted_version) },
        { label: "Applied version", value: String(applied_version ?? "None") },
        { label: "Failed version", value: String(failed_version ?? "None") },
      ],
      table: worst.length === 0 ? undefined : {
        columns: ["Mailbox", "Emails, 24 hours", "Corrected", "Poll gaps", "Last poll"],
        rows: worst.map(({ label, usable, volume, correction_rate, poll_gaps, last_poll }) => [
          usable ? label : `${label} (over quota)`,
          String(volume ?? "No data"),
          percent(correction_rate),
          String(poll_gaps ?? "No data"),
          last_poll ? { instant: last_poll } : "None in the last day",
        ]),
      },
    },
  };
}

/** The tenant's own settings or, with a mailbox, those that can be set on it. */
export function settingsFinding(
  schema: SettingsSchema,
  tenant: TenantView,
  mailbox?: MailboxSettings,
): Finding {
  const level = mailbox ? "mailbox" : "tenant";
  const settings = Object.entries(schema.settings)
    .filter(([, declared]) => declared.level === level || declared.overridable)
    .map(([name, declared]) => ({
      name,
      declared,
      value: mailbox?.settings[name] ?? tenant.settings[name]!,
      follows: !!mailbox && mailbox.settings[name] === undefined,
    }));
  const told = tenant.mailboxes.slice(0, MOST_MAILBOXES_TOLD);
  return {
    result: {
      settings_version: tenant.settings_version,
      ...mailbox ? { mailbox_id: mailbox.id } : { mailbox_ids: told.map(({ id }) => id) },
      settings: Object.fromEntries(settings.map(({ name, declared, value, follows }) => [name, {
        means: declared.description,
        takes: rangeInWords(declared),
        ...holdsText(declared)
          ? { value_withheld: "It is on the screen. A new value replaces all of it, so ask for all of it." }
          : { value, default: declared.default },
        ...follows && { follows_tenant: true },
      }])),
      jobs: Object.keys(schema.jobs),
    },
    view: {
      title: `${
        mailbox ? `Settings of ${mailbox.label}` : "The tenant's settings"
      }, version ${tenant.settings_version}`,
      facts: mailbox || told.length === 0
        ? undefined
        : [{ label: "Mailboxes", value: told.map(({ label }) => label).join(", ") }],
      table: {
        columns: ["Setting", "Value", "Default", "Name to type"],
        rows: settings.map(({ name, declared, value, follows }) => [
          declared.label,
          inWords(value) + (follows ? " (the tenant's)" : ""),
          inWords(declared.default),
          name,
        ]),
      },
    },
  };
}

export function jobsFinding(schema: SettingsSchema, { jobs, mailboxes }: LatestJobs): Finding {
  return {
    result: {
      jobs: jobs.map(({ job, mailbox_id, dry_run, status, queued_at, would_change, changed }) => (
        { job, mailbox_id, dry_run, status, queued_at, would_change, changed }
      )),
    },
    view: jobs.length === 0 ? { title: "The tenant has had no jobs" } : {
      title: "The tenant's latest jobs",
      table: {
        columns: ["Job", "Mailbox", "Queued", "Status", "Would change", "Changed"],
        rows: jobs.map(({ job, mailbox_id, dry_run, status, queued_at, would_change, changed }) => [
          (schema.jobs[job]?.label ?? job) + (dry_run ? ", as a dry run" : ""),
          mailbox_id ? mailboxes.find(({ id }) => id === mailbox_id)?.label ?? "A removed mailbox" : "All",
          { instant: queued_at },
          status,
          String(would_change ?? ""),
          String(changed ?? ""),
        ]),
      },
    },
  };
}

function holdsText({ type }: SettingDeclaration): boolean {
  return type === "text" || type === "text_list" || type === "text_map";
}

function inWords(value: SettingValue): string {
  if (typeof value === "boolean") return value ? "On" : "Off";
  if (typeof value !== "object") return String(value);
  const parts = Array.isArray(value) ? value : Object.entries(value).map((entry) => entry.join(": "));
  return parts.join(", ") || "None";
}
