import { readFileSync } from 'node:fs';
import { BaseSequencer } from 'vitest/node';

/**
 * The order of files in the quick run. Those that end a worker's warm processes come first, while it has none. The
 * others go by folder, since neighbours use the same processes, of which a worker keeps only a few.
 */
export class QuickOrder extends BaseSequencer {
  override async sort(files) {
    const keyOf = ({ moduleId }) => `${readFileSync(moduleId, 'utf8').includes('withOwnProcesses()')} ${moduleId}`;
    const keys = new Map(files.map((file) => [file, keyOf(file)]));
    return files.toSorted((a, b) => (keys.get(a) < keys.get(b) ? 1 : -1));
  }
}
