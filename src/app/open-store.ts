import { type Database, migrate, openDatabase, readFact, settleFact } from '../platform/database/index.js';
import type { Log } from '../platform/log.js';
import { StartError } from '../platform/start-error.js';
import { createVault, type Vault } from '../platform/vault.js';
import { databasePath, storedSecretKey } from './data-folder.js';
import { migrations } from './migrations.js';
import type { Settings } from './settings.js';

/** Opens and migrates the database, and checks that the secret key is the one that it was made with. */
export async function openStore(settings: Settings, log: Log): Promise<{ database: Database; vault: Vault }> {
  const { databaseUrl: url, dataDir } = settings;
  const cannotOpen = (error: NodeJS.ErrnoException): never => {
    if (error instanceof StartError) throw error;
    const place = url ? 'the database in PAPERHOOK_DATABASE_URL' : databasePath(dataDir);
    throw new StartError(`Cannot open ${place}: ${error.message || error.code}.`);
  };
  const database = await openDatabase(url ? { url } : { path: databasePath(dataDir) }, log).catch(cannotOpen);
  try {
    await migrate(database, migrations).catch(cannotOpen);
    const isNew = (await readFact(database, 'key_check')) === undefined;
    const vault = createVault(settings.secretKey ?? storedSecretKey(dataDir, isNew));
    const check = vault.sign('key check', '');
    if ((await settleFact(database, 'key_check', check)) !== check) {
      throw new StartError('PAPERHOOK_SECRET_KEY is not the key that this data was made with. Give the original one.');
    }
    return { database, vault };
  } catch (error) {
    await database.close();
    throw error;
  }
}
