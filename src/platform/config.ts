import { z } from "zod";

const commaSeparated = z.string().transform((list) => list.split(",").map((entry) => entry.trim()));
const positive = z.coerce.number().int().positive();
const key = z.string().min(32, "must be 32 characters or more");

const file = z.string().optional();

function serverUrl(protocol: RegExp, kind: string) {
  const error = `must be ${kind} URL, with any symbols in its password percent-encoded`;
  return z
    .url({ protocol, error, abort: true })
    .refine((url) => !/%(?![0-9a-f]{2})|#/i.test(url), error)
    .optional();
}

const environment = z.object({
  PORT: z.coerce.number().int().min(0).max(65535).default(3000),
  HOST: z.string().default("127.0.0.1"),
  FOYER_PUBLIC_URL: z
    .url({ protocol: /^https?$/, error: "must be an http(s):// URL", abort: true })
    .transform((url) => new URL(url))
    .refine(
      ({ href, origin }) => href === `${origin}/`,
      "must have no path, such as https://foyer.example.com",
    )
    .transform(({ origin }) => origin)
    .optional(),
  FOYER_PRIVATE_ISSUERS: commaSeparated
    .pipe(
      z.array(z.url({ protocol: /^https?$/, error: "must be origins, such as https://login.corp.example" })),
    )
    .transform((urls) => urls.map((url) => new URL(url).origin))
    .default([]),
  FOYER_DATA_DIR: z.string().default(".foyer"),
  FOYER_ROOT_KEY: key.optional(),
  FOYER_SECRET_KEY: commaSeparated.pipe(z.array(key)).default([]),
  FOYER_METRICS_KEY: key.optional(),
  FOYER_NAMESPACE: z
    .string()
    .regex(/^[a-z][a-z0-9_]{0,39}$/, "must be up to 40 small letters, digits and underscores")
    .default("foyer"),
  FOYER_MODEL: z.string().optional(),
  FOYER_MODEL_DIR: z.string().optional(),
  FOYER_LOG_LEVEL: z.enum(["debug", "info", "warn", "error", "silent"]).default("info"),
  FOYER_RANK_EVERY_MS: positive.default(30_000),
  FOYER_HOME_DEADLINE_MS: positive.default(250),
  FOYER_STOP_DELAY_MS: z.coerce.number().int().min(0).max(600_000).default(0),
  FOYER_STOP_TIMEOUT_MS: positive.max(600_000).default(25_000),
  DATABASE_URL: serverUrl(/^postgres(ql)?$/, "a postgres://"),
  DATABASE_DIRECT_URL: serverUrl(/^postgres(ql)?$/, "a postgres://"),
  KAFKA_BROKERS: commaSeparated
    .pipe(z.array(z.string().regex(/^[^/]+:\d+$/, "must be host:port pairs")))
    .optional(),
  KAFKA_TLS: z.stringbool("must be true or false").optional(),
  KAFKA_CA_FILE: file,
  KAFKA_CERT_FILE: file,
  KAFKA_KEY_FILE: file,
  KAFKA_USERNAME: z.string().optional(),
  KAFKA_PASSWORD: z.string().optional(),
  KAFKA_SASL_MECHANISM: z
    .string()
    .toLowerCase()
    .pipe(z.enum(["plain", "scram-sha-256", "scram-sha-512"]))
    .default("scram-sha-512"),
  KAFKA_PARTITIONS: positive.default(6),
  KAFKA_REPLICATION_FACTOR: positive.optional(),
  CLICKHOUSE_URL: serverUrl(/^https?$/, "an http(s)://"),
  CLICKHOUSE_CLUSTER: z.string().optional(),
  CLICKHOUSE_CA_FILE: file,
  CLICKHOUSE_CERT_FILE: file,
  CLICKHOUSE_KEY_FILE: file,
  REDIS_URL: serverUrl(/^rediss?$/, "a redis(s)://"),
  REDIS_CA_FILE: file,
  REDIS_CERT_FILE: file,
  REDIS_KEY_FILE: file,
});

export type Config = z.infer<typeof environment>;

export const SETTING_NAMES = Object.keys(environment.shape);
export const SERVER_SETTINGS = ["DATABASE_URL", "KAFKA_BROKERS", "CLICKHOUSE_URL", "REDIS_URL"] as const;

/** The embedded stream lives in the database, and the embedded cache in memory. */
export const usesDataFolder = (config: Config): boolean => !config.DATABASE_URL || !config.CLICKHOUSE_URL;

/** Half of a pair, or a certificate without TLS, would connect with less protection than was meant. */
function checkSecurity(config: Config, context: z.RefinementCtx): void {
  const refuse = (name: string, message: string) =>
    context.addIssue({ code: "custom", path: [name], message });
  function requireBoth(one: keyof Config, other: keyof Config): void {
    if (!config[one] !== !config[other]) refuse(one, `and ${other} must be set together`);
  }

  if (config.FOYER_METRICS_KEY && config.FOYER_METRICS_KEY === config.FOYER_ROOT_KEY)
    refuse("FOYER_METRICS_KEY", "must differ from FOYER_ROOT_KEY");
  if (config.DATABASE_DIRECT_URL && !config.DATABASE_URL) refuse("DATABASE_DIRECT_URL", "needs DATABASE_URL");
  // The client would take any of its options from there, such as those that turn TLS or failing fast off.
  if (config.REDIS_URL?.includes("?")) refuse("REDIS_URL", "must have no query");
  requireBoth("KAFKA_USERNAME", "KAFKA_PASSWORD");
  for (const [server, isPlain, remedy] of [
    ["KAFKA", config.KAFKA_TLS === false, "KAFKA_TLS to be true or unset"],
    ["CLICKHOUSE", /^http:/i.test(config.CLICKHOUSE_URL ?? ""), "https:// in CLICKHOUSE_URL"],
    ["REDIS", config.REDIS_URL?.startsWith("rediss://") === false, "rediss:// in REDIS_URL"],
  ] as const) {
    requireBoth(`${server}_CERT_FILE`, `${server}_KEY_FILE`);
    for (const name of [`${server}_CA_FILE`, `${server}_CERT_FILE`] as const)
      if (isPlain && config[name]) refuse(name, `needs ${remedy}`);
  }
}

/** An empty variable counts as unset, which is how compose files and shells clear one. */
export function readConfig(variables: Record<string, string | undefined>): Config {
  const result = environment
    .superRefine(checkSecurity)
    .safeParse(Object.fromEntries(Object.entries(variables).filter(([, v]) => v)));
  if (result.success) return result.data;
  throw new Error(result.error.issues.map(({ path, message }) => `${String(path[0])} ${message}`).join("\n"));
}

export function urlOf(host: string, port: number): string {
  return `http://${host.includes(":") ? `[${host}]` : host}:${port}`;
}
