import * as z from "zod";
import { idSchema } from "@/kernel/ids.ts";
import { Refusal } from "@/kernel/result.ts";
import { mailboxIn, registry } from "@/subsystems/tenant/mod.ts";
import { type ChangeKind, changeKind } from "./change_kind.ts";
import { onTenant } from "./tenant_plan.ts";

export const mailboxRemoval: ChangeKind = changeKind({
  kind: "mailbox_removal",
  title: "Remove a mailbox",
  description: "Remove one mailbox from the account's tenant for good, and cancel its queued jobs.",
  permission: "changes.tenant",
  duringHold: true,
  fields: z.strictObject({ mailbox_id: idSchema.describe("The mailbox to remove.") }),

  plan: onTenant((_scope, { tenant, content }, { mailbox_id }) => {
    const mailbox = mailboxIn(content, mailbox_id);
    if (mailbox instanceof Refusal) return mailbox;
    const count = content.mailboxes.length;
    return {
      summary: "Remove a mailbox",
      diff: [
        { name: "mailbox", label: "Mailbox", before: mailbox.label, after: "removed" },
        { name: "mailboxes", label: "Mailboxes in use", before: count, after: count - 1 },
      ],
      apply: async (work, change) => ({
        mailbox_id,
        settings_version: await registry.removeMailbox(work, tenant, mailbox_id, change),
      }),
    };
  }),
});
