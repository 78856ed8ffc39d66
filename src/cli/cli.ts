import { setFlagsFromString } from 'node:v8';
import type { Command } from 'commander';
import { Paperhook } from '../client/paperhook.js';
import type { ClientOptions } from '../client/transport.js';
import { CliError, exitCodes } from './errors.js';
import { type Columns, details, note, safeLines, table, toJsonText } from './terminal.js';

interface GlobalOptions {
  server?: string;
  apiKey?: string;
  adminKey?: string;
  json?: boolean;
}

export interface ListOptions {
  limit: number;
  all?: boolean;
}

/** What every command gets: the client, and output that follows `--json`. */
export class Cli {
  constructor(readonly program: Command) {}

  get options(): GlobalOptions {
    return this.program.opts();
  }

  client(headers?: Record<string, string>): Paperhook {
    return this.connect({ apiKey: checkKey(this.options.apiKey, 'PAPERHOOK_API_KEY', '--api-key'), headers });
  }

  admin(): Paperhook['admin'] {
    return this.connect({ adminKey: checkKey(this.options.adminKey, 'PAPERHOOK_ADMIN_KEY', '--admin-key') }).admin;
  }

  /** Prints the value with `--json`, and otherwise the text. */
  print(value: object, text: string = details(value)): void {
    process.stdout.write(`${this.options.json ? toJsonText(value, 2) : safeLines(text)}\n`);
  }

  async printList<Row>(items: AsyncIterable<Row>, { limit, all }: ListOptions, columns: Columns<Row>): Promise<void> {
    const rows: Row[] = [];
    let more = false;
    for await (const item of items) {
      more = !all && rows.length === limit;
      if (more) break;
      rows.push(item);
    }
    this.print(rows, rows.length ? table(rows, columns) : 'None.');
    if (more) note(`These are the first ${limit}. Add --all for the rest.`);
  }

  private connect(options: ClientOptions): Paperhook {
    const url = this.options.server || `http://127.0.0.1:${process.env.PAPERHOOK_PORT || 8787}`;
    if (!/^https?:\/\/[^@?#]+$/i.test(url) || !URL.canParse(url)) {
      throw new CliError('PAPERHOOK_URL or --server must be an address such as http://127.0.0.1:8787.');
    }
    // Node would optimise the HTTP parser of `fetch` in the background, and wait for that before it exits.
    setFlagsFromString('--liftoff-only');
    return new Paperhook({ url, ...options });
  }
}

function checkKey(given: string | undefined, variable: string, flag: string): string {
  const key = given?.trim() ?? '';
  if (/^[!-~]+$/.test(key)) return key;
  const problem = key ? 'The key holds a space or a character that no key has' : 'A key is needed';
  throw new CliError(`${problem}. Set ${variable}, or give ${flag}.`, exitCodes.key, 'unauthorized');
}
