import { LOCKS, otherNodesOn, readFact, type Transaction } from '../../platform/database/index.js';
import { StartError } from '../../platform/errors.js';
import { silentLog } from '../../platform/log.js';
import { createRotation } from '../../platform/vault.js';
import { takeBackupLock } from '../backup/backup-lock.js';
import { requireInstallation } from '../backup/read-sqlite.js';
import { adoptNextKey, lockDataFolder, newSecretKey, secretKeyPath, storeNextKey } from '../data-folder.js';
import { EARLIER_KEYS, keyCheckOf, openMigrated, secretKeyOf } from '../open-store.js';
import { type Environment, readSettings } from '../settings.js';
import { Teardown } from '../teardown.js';
import { KEYED_COLUMNS, rewriteColumn } from './keyed-columns.js';

interface KeyRotation {
  /** How many stored values were rewritten under the new key. Null if an earlier run had already done that. */
  values: number | null;
  /** Null when the key is in PAPERHOOK_SECRET_KEY. */
  secret_key_file: string | null;
}

const MIN_KEY_LENGTH = 32;

/**
 * Switches a stopped installation to a new secret key. All rows change in one transaction, so an interruption leaves
 * them all under one key or the other, and a second run finishes the work. `report` is called after each step.
 */
export async function rotateSecretKey(
  { PAPERHOOK_NEW_SECRET_KEY: given, ...env }: Environment = process.env,
  report: (step: string) => void = () => {},
): Promise<KeyRotation> {
  const settings = readSettings(env);
  const { dataDir, databaseUrl } = settings;
  const inFile = settings.secretKey === undefined;
  const newKey = given?.trim() || (inFile ? newSecretKey() : '');
  if (newKey.length < MIN_KEY_LENGTH || newKey === settings.secretKey) {
    const remedy = 'Make one with: openssl rand -hex 32';
    throw new StartError(
      `Set PAPERHOOK_NEW_SECRET_KEY to a new key of ${MIN_KEY_LENGTH} characters or more. ${remedy}`,
    );
  }

  const teardown = new Teardown(silentLog);
  try {
    if (!databaseUrl) {
      requireInstallation(dataDir);
      teardown.add(lockDataFolder(dataDir));
      teardown.add(takeBackupLock(dataDir));
    }
    const database = await openMigrated(settings, silentLog);
    teardown.add(() => database.close());
    const check = await readFact(database, 'key_check');
    if (check === undefined) throw new StartError('Paperhook has not been started on this database, so it has no key.');

    let values: number | null = null;
    if (check !== keyCheckOf(newKey)) {
      const oldKey = await secretKeyOf(database, settings);
      // The new key must be on disk before any row depends on it.
      if (inFile) await storeNextKey(dataDir, newKey);
      // A starting node takes this lock first, so it waits until the whole rotation has committed.
      values = await database.write(LOCKS.migrate, (tx) => rewriteAll(tx, oldKey, newKey, report));
      report('The new key is in force');
    }
    if (inFile) await adoptNextKey(dataDir, (key) => key === newKey);
    if (!(await database.scrub(new AbortController().signal))) {
      throw new StartError(
        'The new key is in force, but a program that reads the database keeps old values in its files. Stop it, and run this again.',
      );
    }
    return { values, secret_key_file: inFile ? secretKeyPath(dataDir) : null };
  } finally {
    await teardown.run();
  }
}

async function rewriteAll(
  tx: Transaction,
  oldKey: string,
  newKey: string,
  report: (step: string) => void,
): Promise<number> {
  // A running node would go on writing under the old key.
  if (await otherNodesOn(tx)) throw new StartError('Another Paperhook is using this database. Stop every node first.');
  const rotation = createRotation(oldKey, newKey, await readFact(tx, EARLIER_KEYS));
  let values = 0;
  for (const keyed of KEYED_COLUMNS) {
    const count = await rewriteColumn(tx, keyed, rotation);
    if (count > 0) report(`${keyed.table}.${keyed.column}: ${count}`);
    values += count;
  }
  const facts = [
    { name: 'key_check', value: keyCheckOf(newKey) },
    { name: EARLIER_KEYS, value: rotation.sealedEarlierKeys },
  ];
  await tx.insertMany('installation', facts, 'on conflict (name) do update set value = excluded.value');
  return values;
}
