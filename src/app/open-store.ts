import { type Database, migrate, openDatabase, readFact, settleFact } from '../platform/database/index.js';
import type { Log } from '../platform/log.js';
import { StartError } from '../platform/start-error.js';
import { createVault, type Vault } from '../platform/vault.js';
import { databasePath, refuseIfMoved, storedSecretKey } from './data-folder.js';
import { migrations } from './migrations/index.js';
import { requireSqlite } from './open-sqlite-file.js';
import type { Settings } from './settings.js';

/** What a database stores to know its secret key by. */
export const keyCheckOf = (secretKey: string): string => createVault(secretKey).sign('key check', '');

/** Opens and migrates the database, and checks that the secret key is the one that it was made with. */
export async function openStore(settings: Settings, log: Log): Promise<{ database: Database; vault: Vault }> {
  const { databaseUrl: url, dataDir } = settings;
  if (!url) {
    refuseIfMoved(dataDir);
    requireSqlite();
  }
  const cannotOpen = (error: NodeJS.ErrnoException): never => {
    if (error instanceof StartError) throw error;
    const place = url ? 'the database in PAPERHOOK_DATABASE_URL' : databasePath(dataDir);
    throw new StartError(`Cannot open ${place}: ${error.message || error.code}.`, { cause: error });
  };
  const database = await openDatabase(url ? { url } : { path: databasePath(dataDir) }, log).catch(cannotOpen);
  try {
    await migrate(database, migrations).catch(cannotOpen);
    const isNew = (await readFact(database, 'key_check')) === undefined;
    const secretKey = settings.secretKey ?? storedSecretKey(dataDir, isNew);
    const check = keyCheckOf(secretKey);
    if ((await settleFact(database, 'key_check', check)) !== check) {
      throw new StartError('PAPERHOOK_SECRET_KEY is not the key that this data was made with. Give the original one.');
    }
    return { database, vault: createVault(secretKey) };
  } catch (error) {
    await database.close();
    throw error;
  }
}
