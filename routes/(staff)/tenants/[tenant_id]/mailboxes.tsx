import { backAgain, formPage, frameOf, propose } from "@/app/tenants/console_pages.ts";
import { define } from "@/app/define.ts";
import { runWithFields, view } from "@/app/http/pages.ts";
import { MailboxesTab } from "@/components/console/MailboxesTab.tsx";
import { TenantFrame } from "@/components/console/TenantFrame.tsx";
import { health } from "@/subsystems/metrics/mod.ts";
import { provisioning } from "@/subsystems/tenant/mod.ts";

export const handler = define.handlers(formPage(
  async (ctx) => {
    const loading = view(ctx, health.byMailbox);
    const [{ mailboxes }, frame] = await Promise.all([loading, frameOf(ctx, "Mailboxes", loading)]);
    return { frame, mailboxes };
  },
  async (ctx, form) =>
    form.has("kind")
      ? propose(ctx, form)
      : backAgain(ctx, await runWithFields(ctx, provisioning.addMailbox, form)),
));

export default define.page<typeof handler>(({ data }) => (
  <TenantFrame frame={data.frame}>
    <MailboxesTab {...data} />
  </TenantFrame>
));
