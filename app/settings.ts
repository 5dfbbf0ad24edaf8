import { fileURLToPath } from "node:url";
import * as z from "zod";
import { isLoopback } from "@/kernel/loopback.ts";
import { networksSchema } from "./networks.ts";

export type Environment = Record<string, string | undefined>;

export const listSchema = z.string().transform((text) =>
  text.split(",").map((item) => item.trim()).filter(Boolean)
);

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): z.ZodType<number> {
  const message = `expected a whole number from ${least}${
    most < Number.MAX_SAFE_INTEGER ? ` to ${most}` : ""
  }`;
  return z.coerce.number(message).int(message).min(least, message).max(most, message);
}

const originSchema = z.string().transform((text, context) => {
  const url = URL.parse(text);
  const safe = url?.protocol === "https:" || (url?.protocol === "http:" && isLoopback(url.hostname));
  if (url && safe && url.href === `${url.origin}/`) return url.origin;
  context.addIssue("expected an https:// address without a path; http:// is for localhost alone");
  return z.NEVER;
});

const schema = z.object({
  PORT: wholeNumber(1, 65535).default(8000),
  COUNTERSIGN_HOST: z.string().default("127.0.0.1"),
  COUNTERSIGN_ORIGIN: originSchema.optional(),
  DATABASE_URL: z.string().regex(/^postgres(ql)?:\/\//, "expected an address that starts with postgres://")
    .optional(),
  COUNTERSIGN_DATABASE_TIMEOUT: wholeNumber(1, 86_400).default(30),
  COUNTERSIGN_SECRET: listSchema.pipe(
    z.array(z.string().min(32, "each secret needs 32 characters or more")).min(1),
  )
    .optional(),
  COUNTERSIGN_DATA_DIR: z.string().default("./data"),
  COUNTERSIGN_CONFIG_DIR: z.string().default(() => fileURLToPath(new URL("../config/", import.meta.url))),
  COUNTERSIGN_DEMO_PASSWORD: z.string().optional(),
  COUNTERSIGN_TRUSTED_PROXIES: networksSchema,
  COUNTERSIGN_REQUESTS_PER_MINUTE: wholeNumber(1).optional(),
  DENO_DEPLOY: z.string().optional(),
}).superRefine((env, context) => {
  const need = (name: keyof typeof env, message: string): void => {
    if (!env[name]) context.addIssue({ code: "custom", path: [name], message });
  };
  if (env.DATABASE_URL) need("COUNTERSIGN_SECRET", "it is required with DATABASE_URL");
  if (env.DENO_DEPLOY) {
    need("DATABASE_URL", "it is required on Deno Deploy, whose disks do not last");
    need("COUNTERSIGN_ORIGIN", "it is required on Deno Deploy");
  }
}).transform((env) => ({
  port: env.PORT,
  host: env.COUNTERSIGN_HOST,
  origin: env.COUNTERSIGN_ORIGIN ?? new URL(`http://localhost:${env.PORT}`).origin,
  databaseUrl: env.DATABASE_URL,
  databaseTimeout: env.COUNTERSIGN_DATABASE_TIMEOUT,
  secrets: env.COUNTERSIGN_SECRET as [string, ...string[]] | undefined,
  dataDir: env.COUNTERSIGN_DATA_DIR,
  configDir: env.COUNTERSIGN_CONFIG_DIR,
  demoPassword: env.COUNTERSIGN_DEMO_PASSWORD,
  trustedProxies: env.COUNTERSIGN_TRUSTED_PROXIES,
  requestsPerMinute: env.COUNTERSIGN_REQUESTS_PER_MINUTE,
  onDeploy: !!env.DENO_DEPLOY,
}));

/** `env` is kept for the areas, which each parse their own settings from it when the system opens. */
export type Settings = z.infer<typeof schema> & { env: Environment };

/** An empty variable counts as unset. A bad one throws one message that names it, and never quotes its value. */
export function parseEnvironment<Parsed>(variables: z.ZodType<Parsed>, env: Environment): Parsed {
  const parsed = variables.safeParse(Object.fromEntries(Object.entries(env).filter(([, value]) => value)));
  if (parsed.success) return parsed.data;
  const { path, message } = parsed.error.issues[0]!;
  throw new Error(`${String(path[0])}: ${message}`);
}

export function readSettings(env: Environment): Settings {
  return { ...parseEnvironment(schema, env), env };
}
