import type { SettingsDocument } from "@/integrations/client/mod.ts";

const until = "2027-01-02T12:00:00Z";
export const NOON = Date.parse(until);

/** Its grants end at noon, and its second mailbox may not be used. */
export const DOCUMENT: SettingsDocument = {
  tenant_id: "ten_1",
  settings_version: 1,
  settings: { known_sender_months: 12, guardrail_words: ["urgent"], alert_rules: [] },
  mailboxes: [
    {
      id: "mbx_1",
      label: "Desk",
      usable: true,
      settings: { go_live: true, poll_minutes: 5, known_sender_months: 3 },
    },
    { id: "mbx_2", label: "Spare", usable: false, settings: { go_live: true, poll_minutes: 5 } },
  ],
  entitlements: {
    sso: { quota: null, until, sources: [{ kind: "grant", quota: null, until }] },
    mailboxes: {
      quota: 3,
      until: null,
      sources: [{ kind: "plan", quota: 1, until: null }, { kind: "grant", quota: 2, until }],
    },
  },
  quota_changes: [{ at: until, feature: "mailboxes", quota: 1 }],
  jobs_queued: 0,
};
