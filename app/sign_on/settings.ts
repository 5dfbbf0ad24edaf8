import * as z from "zod";
import { isLoopback } from "@/kernel/loopback.ts";
import { parseEnvironment } from "../settings.ts";
import { perSystem, type System } from "../system.ts";

export interface SignOnSettings {
  /** Absent while single sign-on is off. */
  provider?: { issuer: URL; clientId: string; clientSecret: string };
  passwords: boolean;
}

const issuerSchema = z.string().refine((text) => {
  const url = URL.parse(text);
  return url?.protocol === "https:" || (url?.protocol === "http:" && isLoopback(url.hostname));
}, "expected an https:// address; http:// is for localhost alone");

const schema = z.object({
  COUNTERSIGN_OIDC_ISSUER: issuerSchema.optional(),
  COUNTERSIGN_OIDC_CLIENT_ID: z.string().optional(),
  COUNTERSIGN_OIDC_CLIENT_SECRET: z.string().optional(),
  COUNTERSIGN_PASSWORDS: z.enum(["on", "off"], "expected on or off").default("on"),
}).superRefine(({ COUNTERSIGN_PASSWORDS, ...env }, context) => {
  if (COUNTERSIGN_PASSWORDS === "on" && Object.keys(env).length === 0) return;
  for (
    const name of [
      "COUNTERSIGN_OIDC_ISSUER",
      "COUNTERSIGN_OIDC_CLIENT_ID",
      "COUNTERSIGN_OIDC_CLIENT_SECRET",
    ] as const
  ) {
    const message = "single sign-on needs it, and passwords can be off only with single sign-on";
    if (!env[name]) context.addIssue({ code: "custom", path: [name], message });
  }
});

export const signOnSettings: (system: System) => SignOnSettings = perSystem(({ settings }) => {
  const env = parseEnvironment(schema, settings.env);
  return {
    passwords: env.COUNTERSIGN_PASSWORDS === "on",
    provider: env.COUNTERSIGN_OIDC_ISSUER === undefined ? undefined : {
      issuer: new URL(env.COUNTERSIGN_OIDC_ISSUER),
      clientId: env.COUNTERSIGN_OIDC_CLIENT_ID!,
      clientSecret: env.COUNTERSIGN_OIDC_CLIENT_SECRET!,
    },
  };
});
