import { bearer, form, type Stage, type Visit } from "./stage.ts";

const STAFF_READS: Record<string, string[]> = {
  rep2: [
    "/",
    "/accounts",
    "/accounts?query=birch",
    "/accounts/:account_id",
    "/cases",
    "/cases/new?account=birch",
    "/cases/:case_id",
    "/cases/:case_id?form=grant",
    "/cases/:case_id/progress",
    "/profile",
    "/profile/clients",
    "/agents/:case_id/commands",
    "/agents/:case_id/events",
    "/api/v1/accounts?query=birch",
    "/api/v1/accounts/:account_id/cases",
    "/api/v1/accounts/:account_id/entitlements",
    "/api/v1/accounts/:account_id/history",
    "/api/v1/cases",
    "/api/v1/cases/:case_id",
    "/api/v1/cases/:case_id/colleagues",
    "/api/v1/changes/:change_id",
    "/api/v1/clients",
    "/api/v1/profile",
    "/api/v1/profile/sessions",
    "/api/v1/rights?case_id=:case_id",
  ],
  supervisor1: [
    "/approvals",
    "/approvals/history",
    "/reports",
    "/reports/approvals",
    "/reports/ending",
    "/reports/unapproved",
    "/api/v1/approvals",
  ],
  auditor: [
    "/audit",
    "/audit?account=birch",
    "/audit/:sequence",
    "/audit/chain",
    "/audit/changes/:change_id",
    "/api/v1/audit/changes/:change_id",
    "/api/v1/audit/checkpoints",
    "/api/v1/audit/records",
    "/api/v1/audit/records/:sequence",
  ],
  operator: [
    "/admin",
    "/admin/billing",
    "/admin/erasure",
    "/admin/import",
    "/admin/import/export?kind=accounts",
    "/admin/keys",
    "/admin/operations",
    "/admin/staff",
    "/admin/staff/:staff_id",
    "/admin/webhooks",
    "/policies",
    "/policies/draft",
    "/policies/versions",
    "/policies/versions/:version",
    "/tenants",
    "/tenants/new?query=birch",
    "/tenants/:tenant_id",
    "/tenants/:tenant_id/changes/:change_id",
    "/tenants/:tenant_id/history",
    "/tenants/:tenant_id/jobs",
    "/tenants/:tenant_id/link",
    "/tenants/:tenant_id/mailboxes",
    "/tenants/:tenant_id/settings",
    "/api/v1/erasures/conversations",
    "/api/v1/keys",
    "/api/v1/policies",
    "/api/v1/policies/versions",
    "/api/v1/policies/versions/:version",
    "/api/v1/staff",
    "/api/v1/staff/:staff_id",
    "/api/v1/staff/sign-in-rules",
    "/api/v1/tenants/:tenant_id",
    "/api/v1/tenants/:tenant_id/jobs",
    "/api/v1/tenants/:tenant_id/versions",
  ],
};

const PUBLIC_READS = ["/.well-known/jwks.json", "/api/v1/openapi.json", "/healthz", "/readyz", "/sign-in"];
const PROVIDER_READS = ["", "/:external_id", "/:external_id/people"];

function read(name: string, prepare: Visit["prepare"]): Visit {
  return { name, kind: "read", prepare };
}

const check = ({ key }: Stage): ReturnType<Visit["prepare"]> => ({
  as: key,
  ids: { key: "sso" },
  body: { context: { targetingKey: "birch" } },
});

/** They come first, while the chain is shorter than one page. Each further page of 250 records adds to their count. */
const WALKS: Visit[] = [
  read("POST /api/v1/audit/verification", () => ({ as: "auditor" })),
  read("POST /audit/chain", () => ({ as: "auditor", body: form() })),
  read("POST /api/v1/policies/replay", ({ ids }) => ({ as: "operator", body: { version: ids.version } })),
  read("POST /policies/draft", async (stage) => {
    const { source } = await stage.call("operator", "GET /api/v1/policies/versions/:version");
    return { as: "operator", body: form({ source }) };
  }),
];

export const READS: Visit[] = [
  ...WALKS,
  ...Object.entries(STAFF_READS).flatMap(([as, paths]) =>
    paths.map((path) => read(`GET ${path}`, () => ({ as })))
  ),
  ...PUBLIC_READS.map((path) => read(`GET ${path}`, () => ({ as: {} }))),
  ...PROVIDER_READS.map((path) => read(`GET /api/v1/provider/accounts${path}`, ({ key }) => ({ as: key }))),
  ...["settings", "jobs"].map((path) =>
    read(`GET /link/v1/${path}`, ({ ids }) => ({ as: bearer(ids.link_token!) }))
  ),
  read("GET /invitation/:token", async (stage) => ({ as: {}, ids: await stage.invitee() })),
  read("POST /ofrep/v1/evaluate/flags", check),
  read("POST /ofrep/v1/evaluate/flags/:key", check),
  read("POST /admin/erasure look-up", ({ ids }) => ({ as: "operator", body: form({ email: ids.email }) })),
];
