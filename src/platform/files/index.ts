export { createFileStore, fileTables } from './create-file-store.js';
export type { FileStore, StoredFile } from './file-store.js';
export { folderStorage } from './folder-storage.js';
