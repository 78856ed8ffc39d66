export { checkStorage } from './check-storage.js';
export { createFileStore } from './create-file-store.js';
export type { FileStore, StoredFile } from './file-store.js';
export { folderStorage } from './folder-storage.js';
export { readS3Address } from './s3-address.js';
export { s3Storage } from './s3-storage.js';
export { placeOf } from './storage.js';
