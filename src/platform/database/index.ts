import type { Log } from '../log.js';
import type { Database } from './database.js';

export type { Database, Reader, Tables, Transaction } from './database.js';
export { type Migration, migrate, readFact, settleFact } from './migrate.js';
export { waitFor } from './signals.js';
export { isStorageFailure } from './storage-failure.js';

/** Loads only the driver that is needed. */
export async function openDatabase(place: { url: string } | { path: string }, log: Log): Promise<Database> {
  if ('url' in place) return (await import('./open-postgres.js')).openPostgres(place.url, log);
  return (await import('./open-sqlite.js')).openSqlite(place.path);
}
