import { isIP } from 'node:net';
import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import ipaddr from 'ipaddr.js';
import { z } from 'zod';
import { StartError } from '../platform/errors.js';
import { readS3Address } from '../platform/files/index.js';
import { defaultLimits, type Limits } from '../platform/limits.js';

const wholeNumber = (min: number, max: number): z.ZodType<number> => {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.coerce.number({ error }).int(error).min(min, error).max(max, error);
};
const secret = (length: number): z.ZodString => z.string().min(length, `must be ${length} characters or more`);
const bearerKey = secret(24).regex(/^[\x21-\x7e]+$/, 'must be printable ASCII with no spaces');
const urlOf = (protocol: RegExp, example: string): z.ZodString =>
  z
    .string()
    .refine((url) => URL.canParse(url) && protocol.test(new URL(url).protocol), `must be a URL such as ${example}`);
const isNetwork = (network: string): boolean =>
  ipaddr.IPv4.isValidCIDRFourPartDecimal(network) || ipaddr.IPv6.isValidCIDR(network);
const networkList = z
  .string()
  .default('')
  .transform((list) => list.split(/[\s,]+/).filter(Boolean))
  .refine(
    (networks) => networks.every(isNetwork),
    'must be CIDR ranges with commas between, such as 127.0.0.1/32,10.0.0.0/8',
  );

const MAX_SECONDS = 2 ** 32;
const ROLES = ['api', 'deliver', 'work'] as const;

/** Each is read from the variable of its name: `dataDir` from `PAPERHOOK_DATA_DIR`. */
const schema = z.object({
  host: z.string().default('127.0.0.1'),
  port: wholeNumber(0, 65_535).default(8787),
  publicUrl: urlOf(/^https?:$/, 'https://pdf.example.com')
    .regex(/^[^?#@]*$/, 'must have no query, fragment or password')
    .transform((url) => new URL(url).href.replace(/\/+$/, ''))
    .optional(),
  dataDir: z
    .string()
    .default('./paperhook-data')
    .transform((path) => resolve(path)),
  databaseUrl: z
    .string()
    .regex(/^postgres(ql)?:\/\//, 'must be a URL such as postgres://user:password@host/paperhook')
    .optional(),
  storageUrl: z
    .string()
    .transform(readS3Address)
    .refine(
      Boolean,
      'must be like s3://KEY:SECRET@bucket/prefix?region=eu-west-1&endpoint=https://host, with the secret percent-encoded',
    )
    .optional(),
  secretKey: secret(32).optional(),
  apiKey: bearerKey
    .refine((key) => !key.startsWith('phk_test_'), 'is a live key, so it must not start with phk_test_')
    .optional(),
  adminKey: bearerKey.optional(),
  allowNetworks: networkList,
  allowFetchNetworks: networkList,
  proxyUrl: urlOf(/^https?:$/, 'http://user:password@proxy.example.com:3128').optional(),
  noProxy: z
    .string()
    .default('')
    .transform((list) =>
      list
        .toLowerCase()
        .split(/[\s,]+/)
        .filter(Boolean),
    )
    .refine(
      (hosts) => hosts.every((host) => isNetwork(host) || isIP(host) || /^(\*?\.)?[\w-]+(\.[\w-]+)*$/.test(host)),
      'must be names, addresses or CIDR ranges with commas between and no ports, such as corp.example,10.0.0.0/8',
    ),
  role: z
    .string()
    .default(ROLES.join())
    .transform((list) =>
      list
        .toLowerCase()
        .split(/[\s,]+/)
        .filter(Boolean),
    )
    .pipe(
      z
        .array(z.enum(ROLES, 'or --role must be api, deliver or work, or several with commas between'))
        .min(1, 'must name a role'),
    ),
  // A slot stands idle while its next job's start is synced to disk, so one more keeps every core at work.
  concurrency: wholeNumber(1, 256).default(availableParallelism() + 1),
  minRetentionSeconds: wholeNumber(60, MAX_SECONDS).default(3600),
  maxRetentionSeconds: wholeNumber(60, MAX_SECONDS).default(365 * 86_400),
  maxSignatureRetentionSeconds: wholeNumber(60, MAX_SECONDS).optional(),
  browser: z.string().optional(),
  trustProxy: z
    .string()
    .transform((list) => list.split(/[\s,]+/).filter(Boolean))
    .refine(
      (networks) => networks.every((network) => isNetwork(network) && !network.endsWith('/0')),
      'must be the CIDR ranges of your proxies with commas between, such as 127.0.0.1/32,10.0.0.0/8',
    )
    .optional(),
  smtpUrl: urlOf(/^smtps?:$/, 'smtps://user:password@mail.example.com').optional(),
  mailFrom: z
    .string()
    .regex(/^([^<>\r\n]*<[^\s<>@]+@[^\s<>@]+>|[^\s<>@]+@[^\s<>@]+)$/, 'must be such as Acme <sign@example.com>')
    .optional(),
  sealP12: z.string().optional(),
  sealPassword: z.string().optional(),
  tsaUrl: urlOf(/^https?:$/, 'http://timestamp.example.com').optional(),
  logLevel: z
    .enum(['debug', 'info', 'warn', 'error', 'silent'], 'must be debug, info, warn, error or silent')
    .default('info'),
});

const limitsSchema = z.object(
  Object.fromEntries(
    Object.entries(defaultLimits).map(([name, value]) => [name, wholeNumber(1, 2 ** 40).default(value)]),
  ),
);

export type Settings = Omit<z.output<typeof schema>, 'role'> & { roles: (typeof ROLES)[number][]; limits: Limits };

export type Environment = Record<string, string | undefined>;

export function readSettings(env: Environment): Settings {
  const { role: roles, ...general } = read(schema, 'PAPERHOOK_', env);
  const settings = { ...general, roles, limits: read(limitsSchema, 'PAPERHOOK_MAX_', env) as Limits };
  if (settings.databaseUrl && !settings.secretKey) {
    throw new StartError('PAPERHOOK_SECRET_KEY is required with PostgreSQL. Make one with: openssl rand -hex 32');
  }
  if (!settings.databaseUrl && !ROLES.every((role) => roles.includes(role))) {
    throw new StartError(
      'PAPERHOOK_ROLE or --role needs PAPERHOOK_DATABASE_URL: on SQLite, one server has every role.',
    );
  }
  if (settings.sealPassword && !settings.sealP12) {
    throw new StartError('PAPERHOOK_SEAL_PASSWORD needs PAPERHOOK_SEAL_P12, the path of the file that it opens.');
  }
  if (settings.adminKey && settings.adminKey === settings.apiKey) {
    throw new StartError('PAPERHOOK_ADMIN_KEY must differ from PAPERHOOK_API_KEY.');
  }
  if (
    settings.minRetentionSeconds >
    Math.min(settings.maxRetentionSeconds, settings.maxSignatureRetentionSeconds ?? Infinity)
  ) {
    throw new StartError(
      'PAPERHOOK_MIN_RETENTION_SECONDS, by default 3600, must not be above either maximum of retention.',
    );
  }
  return settings;
}

function read<Schema extends z.ZodObject>(object: Schema, prefix: string, env: Environment): z.output<Schema> {
  const variable = (name: string): string => prefix + name.replace(/[A-Z]/g, '_$&').toUpperCase();
  // An empty variable counts as unset, since that is what Compose passes for one.
  const result = object.safeParse(
    Object.fromEntries(Object.keys(object.shape).map((name) => [name, env[variable(name)] || undefined])),
  );
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw new StartError(`${variable(String(issue?.path[0]))} ${issue?.message}.`);
}
