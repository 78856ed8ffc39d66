import type { Command } from 'commander';
import type { Cli } from './cli.js';

export const withLocalOptions = (command: Command): Command =>
  command
    .option('--local', "work on this machine's installation, with no key (the default when no key is set)")
    .option('--account <id or name>', 'with --local (default: the first account)');

/** Whether to open the database that the server's own variables name, in place of calling the API. */
export function worksLocally({ options }: Cli, { local, account }: { local?: boolean; account?: string }): boolean {
  const { PAPERHOOK_DATA_DIR, PAPERHOOK_DATABASE_URL } = process.env;
  // Someone who names a server and no data means that server, whatever lies in the current folder.
  const isHere = !options.server || PAPERHOOK_DATA_DIR || PAPERHOOK_DATABASE_URL;
  return Boolean(local || account || (!options.apiKey && isHere));
}
