import { type Clock, systemClock } from '../clock.js';
import type { Log } from '../log.js';
import type { Database } from './database.js';

export type { Database, Reader, Tables, Transaction } from './database.js';
export { LOCKS } from './locks.js';
export { type Migration, migrate, readFact, settleFact } from './migrate.js';
export { otherNodesOn } from './presence.js';
export { waitFor } from './signals.js';
export { isStorageFailure } from './storage-failure.js';

/**
 * Loads only the driver that is needed. `networkClock` times the connections. It is apart from the product's clock,
 * whose jumps in a test must not look like a silent server.
 */
export async function openDatabase(
  place: { url: string } | { path: string },
  log: Log,
  networkClock: Clock = systemClock,
): Promise<Database> {
  if ('url' in place) return (await import('./open-postgres.js')).openPostgres(place.url, log, networkClock);
  return (await import('./open-sqlite.js')).openSqlite(place.path);
}
export { jsonIncludes } from './json-includes.js';
