export type { FileStore, StoredFile } from './file-store.js';
