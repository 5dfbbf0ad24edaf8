import * as z from "zod";
import { TERM_SOURCES } from "@/subsystems/entitlement/mod.ts";

/** A stretch of an account's past, present or future, however it came about: a change, billing or an import. */
export const periodSchema = z.object({
  id: z.string(),
  kind: z.enum(["term", "addon", "grant", "hold"]),
  /** The plan, add-on or feature. Empty for a hold. */
  key: z.string(),
  label: z.string(),
  source: z.enum(TERM_SOURCES).nullable(),
  quota: z.int().nullable(),
  reason: z.string().nullable(),
  starts_at: z.iso.datetime(),
  /** Never later than the end of its subscription. */
  ends_at: z.iso.datetime().nullable(),
  state: z.enum(["upcoming", "running", "ended", "revoked"]),
});

export type Period = z.infer<typeof periodSchema>;
export type StoredPeriod = Omit<Period, "label" | "state"> & { revoked: boolean };
