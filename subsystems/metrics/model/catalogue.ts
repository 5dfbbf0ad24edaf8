import * as z from "zod";
import { type Section, section } from "@/kernel/config.ts";
import { keySchema } from "@/kernel/ids.ts";
import { HOUR, MINUTE } from "@/kernel/time.ts";

export const GRAINS = { "5m": 5 * MINUTE, "1h": HOUR } as const;

/** What health is computed from, and the form that a metric needs in order to mean that. */
const ROLES = {
  volume: { type: "count", grain: "1h" },
  corrections: { type: "count", grain: "1h" },
  correction_rate: { type: "ratio", grain: "1h" },
  poll_gaps: { type: "count", grain: "1h" },
  last_poll: { type: "instant", level: "mailbox" },
  applied_version: { type: "count", grain: "5m", level: "tenant" },
  failed_version: { type: "count", grain: "5m", level: "tenant" },
} as const;
export type Role = keyof typeof ROLES;

const labelSchema = z.string().trim().min(1).max(100);
const listSchema = z.array(keySchema).min(1).max(50)
  .refine((members) => new Set(members).size === members.length, "a member is listed twice");

/** There is no text type, and a list's members are keys: nothing declared here can hold an address or a subject. */
const metricSchema = z.strictObject({
  label: labelSchema,
  grain: z.enum(["5m", "1h"]),
  level: z.enum(["tenant", "mailbox"]),
  type: z.enum(["count", "ratio", "instant", "choice"]),
  choices: listSchema.optional(),
  dimensions: listSchema.optional(),
  role: z.enum(Object.keys(ROLES) as Role[]).optional(),
});

export type Metric = z.infer<typeof metricSchema> & { key: string };

export interface MetricCatalogue {
  metrics: ReadonlyMap<string, Metric>;
  /** The key of the metric that has each role. A role that no metric has goes unjudged. */
  roles: Partial<Record<Role, string>>;
  member_labels: Record<string, string>;
}

export const metricCatalogueOf: Section<MetricCatalogue> = section(
  "metrics.yaml",
  () =>
    z.strictObject({
      metrics: z.record(keySchema, metricSchema),
      member_labels: z.record(keySchema, labelSchema).default({}),
    }).transform(({ metrics, member_labels }, context) => {
      const all = Object.entries(metrics).map(([key, metric]) => ({ key, ...metric }));
      const roles: MetricCatalogue["roles"] = {};
      for (const metric of all) {
        for (const [field, message] of mistakesIn(metric, roles)) {
          context.addIssue({ code: "custom", path: ["metrics", metric.key, field], message });
        }
        if (metric.role) roles[metric.role] ??= metric.key;
      }
      return { metrics: new Map(all.map((metric) => [metric.key, metric])), roles, member_labels };
    }),
);

function* mistakesIn(metric: Metric, taken: MetricCatalogue["roles"]): Iterable<[string, string]> {
  const { type, choices, dimensions, role } = metric;
  if ((type === "choice") !== !!choices) {
    yield ["choices", "a choice needs this list, and no other type takes it"];
  }
  if (!role) return;
  if (taken[role]) yield ["role", `${taken[role]} already has this role`];
  for (const [field, needed] of Object.entries(ROLES[role])) {
    if (metric[field as keyof Metric] !== needed) yield [field, `the role ${role} needs ${needed}`];
  }
  // Only hourly counts can be added up across a list.
  if (dimensions && (type !== "count" || metric.grain !== "1h")) {
    yield ["dimensions", `the role ${role} takes none`];
  }
}
