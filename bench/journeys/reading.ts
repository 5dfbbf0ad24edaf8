/** Journeys that change nothing. Each search is tried with common, middling, rare and absent words. */
import { type Journey, listing } from "./site.ts";

const NO_ACCOUNTS = '"accounts":[]';
const NO_CASES = '"cases":[]';

export const accounts: Journey = (site) =>
  site.open("rep1", {
    "/": "/cases",
    "/accounts": listing("acc", 50),
    "/accounts?query=systems": listing("acc", 50),
    "/accounts/{account}": "{owner}",
    "/api/v1/accounts/{account}/entitlements": "api-access",
    "/api/v1/accounts/{account}/history": "pro",
    "/api/v1/accounts/{account}/cases": '"cases":',
    "/api/v1/accounts?query={external_id}": "{account}",
    "/api/v1/accounts?query={owner}": "{account}",
    "/api/v1/accounts?query={account}": "{account}",
    "/api/v1/accounts?query=group": listing("acc", 50),
    "/api/v1/accounts?query=orchards": listing("acc", 50),
    "/api/v1/accounts?query=orchards+gmbh": listing("acc", 50),
    "/api/v1/accounts?query=quix": listing("acc", 50),
    "/api/v1/accounts?query=quixbr": /"accounts":/,
    "/api/v1/accounts?query=gr": listing("acc", 50),
    "/api/v1/accounts?query=xq": listing("acc", 50),
    "/api/v1/accounts?query=zq": NO_ACCOUNTS,
    "/api/v1/accounts?query=nobody@example.com": NO_ACCOUNTS,
    "/api/v1/accounts?query={name}": "{account}",
  });

export const cases: Journey = async (site) => {
  await site.open("rep1", {
    "/cases": listing("case", 50),
    "/cases/new": "<form",
    "/api/v1/rights": "grant",
    "/api/v1/cases?status=open": '"cases":',
    "/api/v1/cases?status=closed": listing("case", 50),
    "/api/v1/cases?query=customer": listing("case", 50),
    "/api/v1/cases?query=workshop": listing("case", 5),
    "/api/v1/cases?query=zeppelin": NO_CASES,
  });
  await site.open("supervisor1", {
    "/cases?whose=team": listing("case", 50),
    "/cases/{past_case}": "Why can they not sign on?",
    "/cases/{past_case}/progress": "{",
    "/api/v1/cases/{past_case}": "{ticket}",
    "/agents/{past_case}/events": "turn_end",
    "/api/v1/changes/{past_change}": '"kind":"grant"',
    "/api/v1/cases?whose=team&status=open": listing("case", 50),
    "/api/v1/cases?whose=team&query=customer": listing("case", 50),
    "/api/v1/cases?whose=team&query=customer&status=open": NO_CASES,
    "/api/v1/cases?whose=team&query=workshop": listing("case", 50),
    "/api/v1/cases?whose=team&query=group": listing("case", 50),
    "/api/v1/cases?whose=team&query=orchards": listing("case", 50),
    "/api/v1/cases?whose=team&query=pilot+outage": listing("case", 10),
    "/api/v1/cases?whose=team&query={ticket}": "{past_case}",
    "/api/v1/cases?whose=team&query=%23{number}": "{past_case}",
    "/api/v1/cases?whose=team&query=zeppelin": NO_CASES,
    "/api/v1/cases?whose=team&query=zq": NO_CASES,
    "/approvals": "Approvals",
    "/api/v1/approvals": '"approvals":',
    "/approvals/history": listing("acc", 30),
  });
};

export const reports: Journey = (site) =>
  site.open("supervisor1", {
    "/reports": listing("acc", 30),
    "/reports?from={yesterday}&to={yesterday}": "Given away",
    "/reports?format=csv": /Evaluation/,
    "/reports/ending": listing("acc", 30),
    "/reports/approvals": listing("acc", 30),
    "/reports/unapproved": "Set an account",
  });

export const fleet: Journey = async (site) => {
  await site.open("operator", {
    "/tenants": listing("ten", 50),
    "/tenants?sort=name": listing("ten", 50),
    "/tenants?sort=last_pull": listing("ten", 50),
    "/tenants?sort=correction_rate": listing("ten", 50),
    "/tenants?view=never_connected": listing("ten", 20),
    "/tenants?view=decommissioned": "Decommissioned",
    "/tenants?query=group": listing("ten", 50),
    "/tenants?query={tenant_account}": "{tenant}",
    "/tenants/new?query={external_id}": "{account}",
    "/tenants/{tenant}": "Mailbox 4",
    "/tenants/{tenant}/settings": "Mailbox 4",
    "/tenants/{tenant}/mailboxes": "Mailbox 4",
    "/tenants/{tenant}/history": "{tenant}",
    "/tenants/{tenant}/jobs": "Expired",
    "/tenants/{tenant}/link": "{tenant}",
    "/api/v1/tenants/{tenant}": "{mailbox}",
    "/api/v1/tenants/{tenant}/jobs": "reset_learning",
    "/api/v1/tenants/{tenant}/versions": '"version":1',
  });
  await site.cli("tenant list", listing("ten", 50));
  for (const command of ["show", "history", "jobs"]) {
    await site.cli(`tenant ${command} {tenant}`, /mbx_|job_|version/);
  }
};

export const evidence: Journey = async (site) => {
  const some = /"records":\[\{/;
  const none = '"records":[]';
  await site.open("auditor", {
    "/audit": /(?:\/audit\/\d[^]*?){50}/,
    "/audit/{sequence}": "{sequence}",
    "/audit/changes/{past_change}": /\/audit\/\d/,
    "/audit/chain": "heckpoint",
    "/api/v1/audit/checkpoints": "checkpoints",
    "/api/v1/audit/changes/{past_change}": "change.confirm",
    "/api/v1/audit/records/{sequence}": '"sequence":{sequence}',
    "/api/v1/audit/records?after={sequence}": some,
    "/api/v1/audit/records?account={past_account}": some,
    "/api/v1/audit/records?account=group": none,
    "/api/v1/audit/records?person=staff1@demo.example": some,
    "/api/v1/audit/records?person={owner}": '"records":',
    "/api/v1/audit/records?case={number}": some,
    "/api/v1/audit/records?change={past_change}": some,
    "/api/v1/audit/records?action=account.upsert": some,
    "/api/v1/audit/records?outcome=deny": some,
    "/api/v1/audit/records?reason=grant_days_without_approval": some,
    "/api/v1/audit/records?reason=policy_error": none,
    "/api/v1/audit/records?to={yesterday}": some,
    "/api/v1/audit/records?person=staff1@demo.example&outcome=deny": some,
    "/api/v1/audit/records?person=staff1@demo.example&action=account.upsert": some,
    "/api/v1/audit/records?action=account.upsert&outcome=deny": none,
    "/api/v1/audit/records?action=case.read&reason=grant_days_without_approval": none,
    "/policies": "enterprise_needs_level_2",
    "/policies/versions": "{policy_version}",
    "/policies/versions/{policy_version}": "enterprise_needs_level_2",
    "/api/v1/policies": "enterprise_needs_level_2",
    "/api/v1/policies/versions": "{policy_version}",
    "/api/v1/policies/versions/{policy_version}": "enterprise_needs_level_2",
  });
  await site.send("operator", "/policies/draft", "enterprise_needs_level_2");
  await site.cli("policy versions", "{policy_version}");
  await site.cli("audit keys", "keys");
  await site.cli("audit checkpoint", "sequence");
};

export const administration: Journey = async (site) => {
  await site.open("nobody", {
    "/healthz": "",
    "/readyz": "",
    "/sign-in": "<form",
    "/.well-known/jwks.json": "keys",
    "/api/v1/openapi.json": "openapi",
  });
  await site.open("operator", {
    "/admin": "/admin/",
    "/admin/staff": listing("emp", 50),
    "/admin/staff/{colleague}": "rep2@demo.example",
    "/admin/keys": "API keys",
    "/admin/import": "Import",
    "/admin/billing": "Stripe",
    "/admin/operations": /sweep/i,
    "/admin/erasure": "Erase",
    "/admin/webhooks": "Webhooks",
    "/profile": "operator@demo.example",
    "/api/v1/profile": "operator@demo.example",
    "/api/v1/profile/sessions": '"sessions":[{',
    "/api/v1/staff": listing("emp", 50),
    "/api/v1/staff/{colleague}": "rep2@demo.example",
    "/api/v1/staff/sign-in-rules": "second_factor_required",
    "/api/v1/keys": '"keys":',
    "/api/v1/erasures/conversations?days=30": /"conversations":[1-9]/,
    "/api/v1/erasures/conversations?days=3000": '"conversations":0',
  });
  await site.cli("doctor", '"schema"');
  await site.cli("migrate", "applied");
  await site.cli("staff second-factor", "false");
};

export const machines: Journey = async (site) => {
  site.callers.key = (await site.stage()).key;
  const context = { targetingKey: "{external_id}" };
  await site.send("key", "POST /ofrep/v1/evaluate/flags/api-access", '"value":true', { context });
  await site.send("key", "POST /ofrep/v1/evaluate/flags", "seats.quota", { context });
  await site.open("key", {
    "/api/v1/provider/accounts": '"customer-7"',
    "/api/v1/provider/accounts/{external_id}": "{account}",
    "/api/v1/provider/accounts/{external_id}/people": "{owner}",
  });
  await site.open("tenant", { "/link/v1/settings": "{mailbox}", "/link/v1/jobs": '"jobs":[]' });
};
