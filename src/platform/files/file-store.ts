import type { Readable } from 'node:stream';
import type { Transaction } from '../database/index.js';

export interface StoredFile {
  key: string;
  size: number;
}

/**
 * The installation's files. A file is durable before a row points at it, and one that no committed row points at
 * is removed, whenever the process dies.
 */
export interface FileStore {
  /** Writes and syncs a new file. Unless a transaction then keeps it, it is swept away. */
  put(source: Uint8Array | Readable | { path: string }): Promise<StoredFile>;
  /**
   * Call it in the transaction that writes the row which points at these files. Throws if one was swept. A backup finds
   * the file only if that column is listed in the app's `file-references.ts`.
   */
  keep(tx: Transaction, keys: string[]): Promise<void>;
  /** Call it in the transaction that drops that row. The bytes go just after the commit. */
  discard(tx: Transaction, keys: string[]): Promise<void>;
  /** Removes now those of these files that were put and never kept, or were discarded. */
  abandon(keys: string[]): Promise<void>;
  /** Rejects with the code `ENOENT` when the file is gone, as `borrow` does. `range` includes its end. */
  open(key: string, range?: { start: number; end: number }): Promise<Readable>;
  /** A path on this node from which the file can be read until `release`. */
  borrow(key: string): Promise<{ path: string; release(): Promise<void> }>;
  /** Removes the files that nothing points at, whose time to be kept ends by then. */
  sweep(before?: number): Promise<void>;
}
