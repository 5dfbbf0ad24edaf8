import * as z from "zod";
import { SECOND } from "@/kernel/time.ts";
import { parseEnvironment, wholeNumber } from "./settings.ts";
import { perSystem, type System } from "./system.ts";

/** Under a minute, after which the outbox would start a second attempt beside the first. */
const schema = z.object({ COUNTERSIGN_OUTSIDE_TIMEOUT: wholeNumber(1, 55).default(15) });

/** The milliseconds that one email, webhook, or request to Stripe or the identity provider may take in all. */
export const outsideTimeout: (system: System) => number = perSystem(({ settings }) =>
  parseEnvironment(schema, settings.env).COUNTERSIGN_OUTSIDE_TIMEOUT * SECOND
);

/** Aborts when that time is up, or when the instance stops. */
export function outsideDeadline(system: System): AbortSignal {
  return AbortSignal.any([system.stopping, AbortSignal.timeout(outsideTimeout(system))]);
}
