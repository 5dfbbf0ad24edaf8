import { cookieEndpoint } from "@/app/admin/cookie_answers.ts";
import { acceptInvitation } from "@/app/admin/one_time_links.ts";
import { define } from "@/app/define.ts";
import { acceptanceSchema } from "@/subsystems/access/mod.ts";

export const handler = define.handlers({
  POST: cookieEndpoint(acceptInvitation, {
    summary: "Choose a password with an invitation's token, and sign in",
    useCase: { input: acceptanceSchema, permission: null },
  }),
});
