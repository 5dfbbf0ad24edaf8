import * as z from "zod";
import { isLoopback } from "@/kernel/loopback.ts";
import {
  type Applied,
  billing,
  type Gateway,
  openGateway,
  type StripeSettings,
} from "@/subsystems/billing/mod.ts";
import { SYSTEM_IDENTITIES } from "@/subsystems/internal_identity/mod.ts";
import { outsideTimeout } from "../outside_timeout.ts";
import { parseEnvironment } from "../settings.ts";
import { callAs, perSystem, type System } from "../system.ts";

/** Few enough to stay well under Stripe's rate limit, and to leave the pool to requests. */
const AT_ONCE = 3;

const schema = z.object({
  STRIPE_SECRET_KEY: z.string().regex(/^[sr]k_\w+$/, "expected a key that starts with rk_ or sk_").optional(),
  STRIPE_WEBHOOK_SECRET: z.string().regex(/^whsec_\S+$/, "expected a secret that starts with whsec_")
    .optional(),
  STRIPE_API_URL: z.string().default("https://api.stripe.com").refine((text) => {
    const url = URL.parse(text);
    return url?.pathname === "/" &&
      (url.protocol === "https:" || (url.protocol === "http:" && isLoopback(url.hostname)));
  }, "expected an https:// address without a path; http:// is for localhost alone"),
}).superRefine(({ STRIPE_SECRET_KEY: key, STRIPE_WEBHOOK_SECRET: secret }, context) => {
  const [missing, given] = key
    ? ["STRIPE_WEBHOOK_SECRET", "STRIPE_SECRET_KEY"]
    : ["STRIPE_SECRET_KEY", "STRIPE_WEBHOOK_SECRET"];
  if (!key !== !secret) {
    context.addIssue({ code: "custom", path: [missing], message: `it is required with ${given}` });
  }
});

/** Undefined while Stripe is off. */
export const stripeSettings = perSystem(({ settings }): StripeSettings | undefined => {
  const { STRIPE_SECRET_KEY: secretKey, STRIPE_WEBHOOK_SECRET, STRIPE_API_URL } = parseEnvironment(
    schema,
    settings.env,
  );
  return secretKey
    ? { secretKey, webhookSecret: STRIPE_WEBHOOK_SECRET!, apiUrl: new URL(STRIPE_API_URL) }
    : undefined;
});

/** Only for a system that has `stripeSettings`. */
export const gatewayOf = perSystem((system): Promise<Gateway> =>
  openGateway(stripeSettings(system)!, outsideTimeout(system))
);

/** Syncs customers a few at a time. One that fails keeps none of the others waiting. */
export async function syncAll(
  system: System,
  ids: readonly string[],
  mode: Parameters<typeof billing.sync>[3],
): Promise<Applied[]> {
  const gateway = await gatewayOf(system);
  const queue = ids.entries();
  const results: Applied[] = [];
  const failures: unknown[] = [];
  await Promise.all(Array.from({ length: AT_ONCE }, async () => {
    for (const [index, id] of queue) {
      if (system.stopping.aborted) return;
      try {
        results[index] = await billing.sync(
          await callAs(system, SYSTEM_IDENTITIES.billing),
          gateway,
          id,
          mode,
        );
      } catch (error) {
        failures.push(error);
      }
    }
  }));
  if (failures.length) throw failures[0];
  return results;
}
