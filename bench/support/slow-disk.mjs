import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { temporaryFolder } from './processes.mjs';

const source = (milliseconds) => `
#define _GNU_SOURCE
#include <errno.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static int slowly(long call, int file) {
  struct timespec left = { ${Math.floor(milliseconds / 1000)}, ${Math.round((milliseconds % 1000) * 1e6)} };
  while (nanosleep(&left, &left) != 0 && errno == EINTR);
  return syscall(call, file);
}
int fsync(int file) { return slowly(SYS_fsync, file); }
int fdatasync(int file) { return slowly(SYS_fdatasync, file); }
`;

/** The environment of a program whose every sync to disk blocks its thread that much longer. Needs Linux and `cc`. */
export function slowDiskEnv(defer, milliseconds = 10) {
  const library = join(temporaryFolder(defer), 'slow-disk.so');
  execFileSync('cc', ['-shared', '-fPIC', '-o', library, '-x', 'c', '-'], { input: source(milliseconds) });
  // With io_uring, Node would sync without the C library.
  return { LD_PRELOAD: library, UV_USE_IO_URING: '0' };
}
