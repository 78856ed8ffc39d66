import { access, mkdir, open, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { placeOf, type Storage } from './storage.js';

/** Files in a folder, which several nodes may share. */
export function folderStorage(root: string): Storage {
  const pathOf = (key: string): string => join(root, placeOf(key));
  return {
    name: `the folder ${root}`,
    async write(key, source) {
      const path = pathOf(key);
      if (await mkdir(dirname(path), { recursive: true, mode: 0o700 })) await syncFolder(root);
      const file = await open(path, 'w', 0o600);
      try {
        await writeFile(file, source);
        await file.sync();
        await syncFolder(dirname(path));
        return (await file.stat()).size;
      } finally {
        await file.close();
      }
    },
    open: async (key, range) => (await open(pathOf(key))).createReadStream(range),
    async borrow(key) {
      await access(pathOf(key));
      return { path: pathOf(key), release: async () => {} };
    },
    remove: (key) => rm(pathOf(key), { force: true }),
  };
}

/** A new name survives a power cut only once its folder is synced. Windows neither needs nor allows that. */
async function syncFolder(path: string): Promise<void> {
  if (process.platform === 'win32') return;
  const folder = await open(path);
  await folder.sync().finally(() => folder.close());
}
