import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions } from 'node:tls';

/** One way to reach the server, in the terms of node-postgres. */
export interface Transport {
  connectionString: string;
  ssl: ConnectionOptions | false;
}

const MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'];
/** node-postgres would read these from the URL, and give them meanings of its own. */
const TLS_PARAMETER = /^ssl(mode|rootcert|cert|key|password|crl)?=/;

/** The ways to connect that the URL's `sslmode` allows, in the order in which `psql` tries them. */
export function transportsFor(url: string, env: NodeJS.ProcessEnv = process.env): Transport[] {
  const [address = '', query = ''] = url.split(/\?(.*)/s);
  const parameters = new URLSearchParams(query);
  const setting = (name: string): string | undefined => parameters.get(name) || env[`PG${name.toUpperCase()}`];
  const file = (name: string, usualName: string): Buffer | undefined => {
    const usualPath = join(env.HOME ?? homedir(), '.postgresql', usualName);
    const path = setting(name) || (existsSync(usualPath) ? usualPath : undefined);
    try {
      return path ? readFileSync(path) : undefined;
    } catch (error) {
      throw new Error(`${name}: ${(error as Error).message}`);
    }
  };

  const systemRoots = setting('sslrootcert') === 'system';
  const asksForTls = systemRoots || /^(true|1)$/.test(parameters.get('ssl') ?? '');
  const mode = setting('sslmode') || (asksForTls ? 'verify-full' : 'prefer');
  if (!MODES.includes(mode)) throw new Error(`sslmode: "${mode}" is not one of ${MODES.join(', ')}`);
  if (systemRoots && mode !== 'verify-full') throw new Error('sslrootcert=system needs sslmode=verify-full');

  const others = query.split('&').filter((pair) => !TLS_PARAMETER.test(pair));
  const plain: Transport = { connectionString: `${address}?${others.join('&')}`, ssl: false };
  const isUnixSocket = parameters.get('host')?.startsWith('/') || /(\/\/|@)%2f[^@]*$/i.test(address);
  if (mode === 'disable' || isUnixSocket) return [plain];

  const ca = systemRoots ? undefined : file('sslrootcert', 'root.crt');
  if (mode === 'verify-ca' && !ca) throw new Error("sslmode=verify-ca needs sslrootcert, the file of the server's CA");
  const encrypted: Transport = {
    ...plain,
    ssl: {
      ca,
      crl: file('sslcrl', 'root.crl'),
      cert: file('sslcert', 'postgresql.crt'),
      key: file('sslkey', 'postgresql.key'),
      passphrase: setting('sslpassword'),
      rejectUnauthorized: mode === 'verify-full' || ca !== undefined,
      ...(mode !== 'verify-full' && { checkServerIdentity: () => undefined }),
    },
  };
  if (mode === 'allow') return [plain, encrypted];
  return mode === 'prefer' ? [encrypted, plain] : [encrypted];
}

/** Why a connection could not be made, with the remedy where the server's certificate is the cause. */
export function describeConnectError({ code = '', message }: NodeJS.ErrnoException): string {
  return /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY)|CERT_(UNTRUSTED|SIGNATURE)/.test(code)
    ? `${message}. Add sslrootcert=FILE to the URL, with the certificate of the CA that signed the server's`
    : message || code;
}
