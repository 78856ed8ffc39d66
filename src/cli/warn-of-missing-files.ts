import { count, note } from './terminal.js';

export function warnOfMissingFiles(keys: string[]): void {
  if (keys.length === 0) return;
  note(`warning: the database names ${count(keys.length, 'file')} that the storage did not hold, such as ${keys[0]}.`);
}
