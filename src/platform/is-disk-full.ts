/** SQLite reports no room for its index file, and a passed quota, as failed writes. 53100 is PostgreSQL's. */
const CODES = /^(ENOSPC|EDQUOT|SQLITE_FULL|SQLITE_IOERR_(SHMSIZE|WRITE)|53100)$/;
/** An error from a child process keeps only its stack. */
const STACKS = /^Error: (ENOSPC|EDQUOT):/;

export function isDiskFull(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const { code, message, cause } = error as NodeJS.ErrnoException;
  return CODES.test(String(code)) || STACKS.test(message) || isDiskFull(cause);
}
