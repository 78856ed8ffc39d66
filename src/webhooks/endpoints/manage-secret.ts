import { ApiError, invalid } from '../../platform/api-error.js';
import { SECOND } from '../../platform/clock.js';
import type { Transaction } from '../../platform/database/index.js';
import type { Owner } from '../../platform/http/api.js';
import { type Engine, profileOf } from '../engine.js';
import { findEndpoint, lockEndpoint } from '../store/endpoints.js';
import { saveChange } from './change-endpoint.js';
import { generateSecret, openCredentials, sealCredentials } from './credentials.js';

export async function revealSecret(engine: Engine, owner: Owner, id: string): Promise<{ secret: string }> {
  const endpoint = await findEndpoint(engine.database, owner, id);
  if (!profileOf(engine, endpoint).showsSecretAgain) {
    throw new ApiError(
      403,
      'secret_not_shown',
      `The ${endpoint.profile} profile shows a secret only once. Rotate it to get a new one.`,
    );
  }
  return { secret: openCredentials(engine.vault, endpoint).secret };
}

export async function rotateSecret(
  engine: Engine,
  tx: Transaction,
  owner: Owner,
  id: string,
  overlapSeconds: number | undefined,
): Promise<{ secret: string }> {
  const endpoint = await lockEndpoint(tx, owner, id);
  const profile = profileOf(engine, endpoint);
  if (profile.overlapSeconds === null && overlapSeconds) {
    throw invalid(
      'overlap_seconds',
      `the ${profile.name} profile sends one signature, so the new secret applies at once. Leave it out.`,
    );
  }
  const overlap = overlapSeconds ?? profile.overlapSeconds;
  const credentials = openCredentials(engine.vault, endpoint);
  const previous = overlap ? { secret: credentials.secret, until: engine.clock.now() + overlap * SECOND } : null;
  const secret = generateSecret();
  const sealed_credentials = sealCredentials(engine.vault, { ...credentials, secret, previous });
  await saveChange(tx, { ...endpoint, sealed_credentials, revision: endpoint.revision + 1 });
  return { secret };
}
