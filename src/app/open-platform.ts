import { mkdir, rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import type { Clock } from '../platform/clock.js';
import { checkStorage, createFileStore, folderStorage, s3Storage } from '../platform/files/index.js';
import type { Log } from '../platform/log.js';
import { createOutbound, type Resolve } from '../platform/outbound/index.js';
import type { Platform } from '../platform/platform.js';
import { filesPath, lockDataFolder, prepareDataFolder } from './data-folder.js';
import { openStore } from './open-store.js';
import type { Settings } from './settings.js';
import type { Teardown } from './teardown.js';

export interface Surroundings {
  clock: Clock;
  log: Log;
  resolve?: Resolve;
}

export async function openPlatform(
  settings: Settings,
  { clock, log, resolve }: Surroundings,
  teardown: Teardown,
  node: Pick<Platform, 'publicUrl' | 'stopping'>,
): Promise<Platform> {
  const { dataDir, limits, allowNetworks, storageUrl } = settings;
  const alone = !settings.databaseUrl;
  prepareDataFolder(dataDir);
  if (alone) teardown.add(await lockDataFolder(dataDir));

  const { database, vault } = await openStore(settings, log);
  teardown.add(() => database.close());
  const outbound = createOutbound({ allowNetworks, resolve });
  teardown.add(() => outbound.close());

  const scratchDir = join(dataDir, 'scratch', alone ? '' : `${hostname()}-${process.pid}`);
  const emptyScratch = (): Promise<void> => rm(scratchDir, { recursive: true, force: true, maxRetries: 3 });
  await emptyScratch();
  await mkdir(scratchDir, { recursive: true, mode: 0o700 });
  teardown.add(emptyScratch);

  const storage = storageUrl ? await s3Storage(storageUrl, scratchDir) : folderStorage(filesPath(dataDir));
  teardown.add(() => storage.close?.());
  await checkStorage(database, storage);
  const files = createFileStore({ database, clock, log }, storage);
  // With no other node, nobody is about to keep a file that the last run left loose.
  if (alone) await files.sweep(Number.MAX_SAFE_INTEGER);

  return { clock, database, files, limits, log, outbound, vault, scratchDir, ...node };
}
