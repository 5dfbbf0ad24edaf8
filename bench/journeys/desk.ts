/** A case from start to finish, with every tool, a change that is applied and one that is approved. */
import assert from "node:assert/strict";
import { once } from "node:events";
import { TOOLS } from "@/subsystems/assistant/mod.ts";
import type { Journey, Site } from "./site.ts";

/** Times each command from its request until its turn's end arrives on the case's socket. */
export async function type(site: Site, lines: Record<string, string>): Promise<void> {
  await site.database.sql`delete from counters`;
  const headers = await site.headers("rep2");
  const url = site.filled(`${site.product.url}/agents/{case}`);
  const socket = new WebSocket(`${url.replace("http", "ws")}?after=0`, { headers } as never);
  using _open = { [Symbol.dispose]: (): void => Object.assign(socket, { onclose: null }).close() };
  await once(socket, "open");
  for (const [line, expected] of Object.entries(lines)) {
    const id = crypto.randomUUID();
    let seen = "";
    const ended = new Promise<void>((resolve, reject) => {
      socket.onclose = ({ reason }) => reject(new Error(`The socket closed: ${reason}`));
      socket.onmessage = ({ data }) => {
        const { turn, type } = JSON.parse(data);
        if (turn === id && type === "tool_result") seen += data;
        if (turn === id && type === "turn_end") resolve();
      };
    });
    const body = JSON.stringify({ id, text: site.filled(line) });
    await site.timed(`tool ${line}`, async () => {
      const response = await fetch(`${url}/messages`, { method: "POST", headers, body });
      assert.equal(response.status, 202, await response.text());
      await ended;
    });
    site.check(line, seen, '"ok":true');
    site.check(line, seen, expected);
    site.reached.add(TOOLS.find(({ command }) => `/${command}` === line.split(" ")[0])?.name ?? line);
  }
  site.reached.add("GET /agents/case").add("POST /agents/case/messages");
}

export const desk: Journey = async (site) => {
  const { values } = site;
  const rep = (request: string, expected: string, body?: object): ReturnType<Site["send"]> =>
    site.send("rep2", request, expected, body);
  const grant = (feature: string, days: number): object => ({
    kind: "grant",
    feature,
    days,
    reason: "Evaluation",
  });

  values.case = (await rep("POST /api/v1/cases", "case_", {})).id!;
  await type(site, {
    "/find {external_id}": "{account}",
    "/find group": "acc_",
    "/subject {external_id}": "{account}",
  });
  await rep("PUT /api/v1/cases/{case}/subject", "", { account_id: "{account}" });
  await rep("PUT /api/v1/cases/{case}/ticket", "", { ticket: "T-{unique}" });
  await rep("PUT /api/v1/cases/{case}/contact", "", { email: "{owner}" });
  await rep("POST /api/v1/cases/{case}/contact-authentication", "", {
    method: "account_details",
    passed: true,
  });

  values.change = (await rep("POST /api/v1/cases/{case}/changes", "awaiting_confirmation", grant("sso", 3)))
    .id!;
  await rep("POST /api/v1/changes/{change}/confirmation", '"applied"', {});
  await type(site, {
    "/entitlements": "sso",
    "/check sso": "sso",
    "/why {viewer} create-api-token": "role",
    "/history": "pro",
    "/may": "grant",
    "/summary Granted sign-on": "Granted sign-on",
    "/help": "/grant",
    "/grant analytics 7d for a trial": "chg_",
    "/grant-extension sso 3d it slipped": "chg_",
    "/grant-revocation sso a mistake": "chg_",
    "/plan-change business trial 14d evaluating": "chg_",
    "/addon-change analytics add they asked": "chg_",
    "/courtesy-term 7d an outage": "chg_",
    "/cancellation term_end they leave": "chg_",
    "/role-change {viewer} admin promoted": "chg_",
    "/hold overdue": "chg_",
  });
  await rep("/cases/{case}", "{owner}");
  await rep("/agents/{case}/commands", "/grant");
  await rep("POST /agents/{case}/cancellation", "", {});
  await rep("/api/v1/cases/{case}/colleagues", "emp_");

  values.change = (await rep("POST /api/v1/cases/{case}/changes", "chg_", grant("analytics", 2))).id!;
  await rep("POST /api/v1/changes/{change}/cancellation", '"canceled"', {});
  values.change = (await rep("POST /api/v1/cases/{case}/changes", "chg_", grant("audit-export", 30))).id!;
  values.approval = (await rep("POST /api/v1/changes/{change}/confirmation for approval", "apr_", {}))
    .approval_id!;
  await site.send("supervisor1", "POST /api/v1/approvals/{approval}/decision", "", { decision: "approve" });
  await rep("POST /api/v1/cases/{case}/closure", "", { summary: "Granted sign-on" });

  values.case =
    (await site.send("supervisor1", "POST /api/v1/cases", "case_", { account_id: "{tenant_account}" })).id!;
  await site.send("supervisor1", "PUT /api/v1/cases/{case}/assignee", "", {
    assignee_id: "{colleague}",
    note: "Yours",
  });
  await type(site, {
    "/health": "Last pull",
    "/settings": "Mailbox 4",
    "/jobs": "reset_learning",
    "/tenant-settings mailbox={mailbox} poll_minutes=9 too often": "chg_",
    "/tenant-job reset_learning mailbox={mailbox} wrong senders": "chg_",
    "/mailbox-removal {mailbox} unused": "chg_",
  });
  await rep("POST /api/v1/cases/{case}/closure", "", { summary: "Looked at the tenant" });
};
