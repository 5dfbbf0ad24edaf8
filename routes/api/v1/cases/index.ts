import * as z from "zod";
import { define } from "@/app/define.ts";
import { endpoint } from "@/app/http/endpoint.ts";
import { caseListSchema, cases } from "@/subsystems/support/mod.ts";

export const handler = define.handlers({
  GET: endpoint(cases.list, { summary: "List or search cases, newest first", returns: caseListSchema }),
  POST: endpoint(cases.open, { summary: "Open a case", status: 201, returns: z.object({ id: z.string() }) }),
});
