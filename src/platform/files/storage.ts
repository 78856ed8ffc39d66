import type { Readable } from 'node:stream';
import type { FileStore } from './file-store.js';

/** Where the bytes are. */
export interface Storage extends Pick<FileStore, 'open' | 'borrow'> {
  /** For messages to the operator. */
  name: string;
  /** Resolves with the size once the file is durable. */
  write(key: string, source: Uint8Array | Readable): Promise<number>;
  /** A file that is not there is no error. */
  remove(key: string): Promise<void>;
  close?(): void;
}

/** The end of a key spreads files over 1,024 folders. */
export const placeOf = (key: string): string => `${key.slice(-2)}/${key}`;
