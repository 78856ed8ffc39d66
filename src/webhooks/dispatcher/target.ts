import { SECOND } from '../../platform/clock.js';
import { type Credentials, masked, openCredentials } from '../endpoints/credentials.js';
import { type Engine, profileOf } from '../engine.js';
import type { Profile } from '../profile.js';
import type { EndpointRow } from '../tables.js';

/** An endpoint, made ready to send to. */
export interface Target {
  timeout: number;
  carriesLinks: boolean;
  /** Throws for a row that cannot be read. It is called in the attempt, so that only this endpoint's attempts fail. */
  open(): OpenTarget;
}

interface OpenTarget {
  profile: Profile;
  origin: string;
  path: string;
  credentials: Credentials;
  /** All but the profile's headers, as names and values in turn. */
  headers: string[];
  /** The same as the start of a JSON object, with secret values masked. */
  loggedHeaders: string;
  /** What must stay out of the log, should the receiver echo it. */
  secretValues: string[];
}

const FIXED_HEADERS = { 'content-type': 'application/json', 'user-agent': 'Paperhook' };
const CACHED_TARGETS = 10_000;
/** A shorter value is no secret, and masking it would garble answers. */
const SHORTEST_SECRET = 8;

/** Remembers each endpoint's target, so that its secrets are not decrypted at every turn. */
export function targetCache(engine: Engine): (endpoint: EndpointRow) => Target {
  const cache = new Map<string, { sealed: string; target: Target }>();
  return (endpoint) => {
    // Every change of settings seals the credentials again under a new nonce, so they tell when this is stale.
    const cached = cache.get(endpoint.id);
    if (cached?.sealed === endpoint.sealed_credentials) return cached.target;
    if (cache.size >= CACHED_TARGETS) cache.clear();
    let opened: OpenTarget | undefined;
    const profile = profileOf(engine, endpoint);
    const target: Target = {
      carriesLinks: profile.carriesLinks,
      timeout: Math.ceil((endpoint.timeout_seconds ?? profile.timeoutSeconds) * SECOND),
      open: () => (opened ??= openTarget(engine, endpoint)),
    };
    cache.set(endpoint.id, { sealed: endpoint.sealed_credentials, target });
    return target;
  };
}

function openTarget(engine: Engine, endpoint: EndpointRow): OpenTarget {
  const profile = profileOf(engine, endpoint);
  const credentials = openCredentials(engine.vault, endpoint);
  const { headers, authorization } = credentials;
  const secretHeaders = authorization ? { ...headers, authorization } : headers;
  const url = new URL(endpoint.url);
  return {
    profile,
    origin: url.origin,
    path: url.pathname + url.search,
    credentials,
    headers: Object.entries({ ...FIXED_HEADERS, ...secretHeaders }).flat(),
    loggedHeaders: JSON.stringify({ ...FIXED_HEADERS, ...masked(secretHeaders) }).slice(0, -1),
    secretValues: Object.values(secretHeaders)
      .map((value) => value.trim().replace(/^(Basic|Bearer) +/i, ''))
      .filter(({ length }) => length >= SHORTEST_SECRET),
  };
}
