import { cookieEndpoint } from "@/app/admin/cookie_answers.ts";
import { define } from "@/app/define.ts";
import { changePassword } from "@/app/sign_on/sign_in.ts";
import { passwordChangeSchema } from "@/subsystems/account/mod.ts";

export const handler = define.handlers({
  PUT: cookieEndpoint(changePassword, {
    summary: "Change your password, end all your sessions, and get a new cookie",
    useCase: { input: passwordChangeSchema, permission: null },
  }),
});
