import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Database, LOCKS, migrate, openDatabase, readFact } from '../../platform/database/index.js';
import { StartError } from '../../platform/errors.js';
import { checkStorage, folderStorage, placeOf } from '../../platform/files/index.js';
import { silentLog } from '../../platform/log.js';
import { filesPath, lockDataFolder, movedNotePath, secretKeyPath } from '../data-folder.js';
import { migrations } from '../migrations/index.js';
import { openStorage, openStore } from '../open-store.js';
import { type Environment, readSettings, type Settings } from '../settings.js';
import { Teardown } from '../teardown.js';
import { type CopiedFiles, copyFiles } from './copy-files.js';
import { copyRows, refuseIfHoldsData } from './copy-rows.js';
import { fileKeysIn } from './file-references.js';
import { readingSqlite, requireInstallation } from './read-sqlite.js';

export interface Move {
  rows: Record<string, number>;
  /** Where the files are now. */
  storage: string;
  copied_files: number;
  missing_files: string[];
  /** Null when the key already comes from PAPERHOOK_SECRET_KEY. */
  secret_key_file: string | null;
}

const MOVED_NOTE =
  'This installation was moved to PostgreSQL. While this file is here, its old database is not used.\n';

/** Moves the stopped SQLite installation in the data folder to PAPERHOOK_DATABASE_URL, completely or not at all. */
export async function moveToPostgres(env: Environment = process.env): Promise<Move> {
  const { PAPERHOOK_DATABASE_URL: url = '', PAPERHOOK_ROLE: _, ...onSqlite } = env;
  if (!/^postgres(ql)?:\/\//.test(url)) {
    throw new StartError('Set PAPERHOOK_DATABASE_URL to an empty database: postgres://user:password@host/paperhook');
  }
  const settings = readSettings(onSqlite);
  const { dataDir } = settings;
  requireInstallation(dataDir);

  const teardown = new Teardown(silentLog);
  try {
    teardown.add(lockDataFolder(dataDir));
    // Opening the source also migrates it, so that both databases have the same schema.
    const { database: source } = await openStore(settings, silentLog);
    teardown.add(() => source.close());
    const target = await openDatabase({ url }, silentLog).catch(({ message, code }: NodeJS.ErrnoException) => {
      throw new StartError(`Cannot open the database in PAPERHOOK_DATABASE_URL: ${message || code}.`);
    });
    teardown.add(() => target.close());
    await refuseIfHoldsData(target);
    await migrate(target, migrations);

    const { storage, files, missing } = await carryFiles(settings, source);
    // A starting node takes this lock first, so it waits until the whole copy has committed.
    const rows = await readingSqlite(dataDir, (sqlite) => target.write(LOCKS.migrate, (tx) => copyRows(sqlite, tx)));
    await writeFile(movedNotePath(dataDir), MOVED_NOTE, { mode: 0o600, flush: true });
    const secret_key_file = settings.secretKey ? null : secretKeyPath(dataDir);
    return { rows, storage, copied_files: files, missing_files: missing, secret_key_file };
  } finally {
    await teardown.run();
  }
}

/** Files stay where they are, unless they are in the data folder and the settings now name a bucket. */
async function carryFiles(settings: Settings, source: Database): Promise<CopiedFiles & { storage: string }> {
  const { dataDir, storageUrl } = settings;
  const folder = filesPath(dataDir);
  const marker = await readFact(source, 'files_marker');
  const storage = await openStorage(settings, dataDir);
  try {
    const copied =
      storageUrl && marker && existsSync(join(folder, placeOf(marker)))
        ? await readingSqlite(dataDir, (sqlite) => copyFiles(fileKeysIn(sqlite), folderStorage(folder), storage)).catch(
            ({ message }: Error) => {
              throw new StartError(`Cannot copy the files to ${storage.name}, so nothing was moved: ${message}`);
            },
          )
        : { files: 0, bytes: 0, missing: [] };
    await checkStorage(source, storage);
    return { ...copied, storage: storage.name };
  } finally {
    storage.close?.();
  }
}
