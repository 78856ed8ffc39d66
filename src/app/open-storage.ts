import { folderStorage, s3Storage } from '../platform/files/index.js';
import type { Storage } from '../platform/files/storage.js';
import { filesPath } from './data-folder.js';
import type { Settings } from './settings.js';

/** The bucket or the folder that the settings name. */
export async function openStorage(
  { storageUrl, dataDir, proxyUrl, noProxy }: Settings,
  scratchDir: string,
): Promise<Storage> {
  return storageUrl ? s3Storage(storageUrl, scratchDir, { proxyUrl, noProxy }) : folderStorage(filesPath(dataDir));
}
