import { open } from 'node:fs/promises';

/**
 * For a file's content, or the names in a folder: a new name survives a power cut only once its folder is synced.
 * Windows syncs nothing that is opened only for reading.
 */
export async function syncToDisk(...paths: string[]): Promise<void> {
  if (process.platform === 'win32') return;
  for (const path of paths) {
    const handle = await open(path);
    await handle.sync().finally(() => handle.close());
  }
}
