import * as z from "zod";
import { cookieEndpoint } from "@/app/admin/cookie_answers.ts";
import { define } from "@/app/define.ts";
import { signIn, signInSchema, signOut } from "@/app/sign_on/sign_in.ts";

export const handler = define.handlers({
  POST: cookieEndpoint(signIn, {
    summary: "Sign in, and get the session cookie",
    useCase: { input: signInSchema, permission: null },
  }),
  DELETE: cookieEndpoint(signOut, {
    summary: "Sign out",
    useCase: { input: z.object({}), permission: null },
  }),
});
