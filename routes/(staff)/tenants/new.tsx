import { type Context, define, page } from "@/app/define.ts";
import { orErrorPage, submit, view } from "@/app/http/pages.ts";
import { statusOf } from "@/app/http/problem.ts";
import { type Provisioning, ProvisionPage } from "@/components/console/ProvisionPage.tsx";
import { Refusal } from "@/kernel/result.ts";
import { accounts } from "@/subsystems/entitlement/mod.ts";
import { health } from "@/subsystems/metrics/mod.ts";
import { provisioning } from "@/subsystems/tenant/mod.ts";

const TITLE = "Provision a tenant";

async function load(ctx: Context): Promise<Provisioning> {
  ctx.state.title = TITLE;
  const typed = ctx.url.searchParams.get("query");
  const [{ query }, found] = await Promise.all([
    view(ctx, health.beginProvisioning),
    typed ? accounts.find(ctx.state.call, { query: typed }) : undefined,
  ]);
  return { query, found: orErrorPage(found) };
}

export const handler = define.handlers({
  GET: async (ctx) => page(await load(ctx)),
  async POST(ctx) {
    ctx.state.title = TITLE;
    const result = await submit(ctx, provisioning.createTenant);
    if (result instanceof Refusal) {
      return page({ ...await load(ctx), reasons: result.reasons }, { status: statusOf(result) });
    }
    const { id, token } = result;
    return token ? page({ created: { id, token } }) : ctx.redirect(`/tenants/${id}`, 303);
  },
});

export default define.page<typeof handler>(({ data }) => <ProvisionPage {...data} />);
