import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, chmodSync, rmSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from '../bench/support/processes.mjs';

/** Only a limit: a tmpfs takes the memory that its files need. */
const SIZE = '12g';
const MIB = 2 ** 20;

/** A folder that is a disk of its own. Where this user may not mount one, it is a plain folder with no `fill`. */
export function mountDisk(defer) {
  const folder = temporaryFolder(defer);
  // PostgreSQL may run as another user.
  chmodSync(folder, 0o711);
  if (spawnSync('mount', ['-t', 'tmpfs', '-o', `size=${SIZE},mode=711`, 'tmpfs', folder]).status !== 0)
    return { folder };
  // Lazily, since a killed server's browser may take a moment to follow it.
  defer(() => execFileSync('umount', ['--lazy', folder]));

  const ballast = join(folder, 'ballast');
  const resize = (size) => execFileSync('mount', ['-o', `remount,size=${size}`, folder]);
  let shrunk = false;
  return {
    folder,
    /** Shrinks it to a little more than is in use, and writes until no byte fits. Call it again to take what was freed. */
    fill() {
      const { blocks, bfree, bsize } = statfsSync(folder);
      if (!shrunk) resize((blocks - bfree) * bsize + 64 * MIB);
      shrunk = true;
      const chunk = Buffer.alloc(MIB);
      try {
        for (;;) appendFileSync(ballast, chunk);
      } catch (error) {
        if (error.code !== 'ENOSPC') throw error;
      }
    },
    free() {
      rmSync(ballast);
      resize(SIZE);
      shrunk = false;
    },
  };
}
