import { statSync } from 'node:fs';
import { basename } from 'node:path';
import type { Paperhook, Template } from '../client/index.js';
import type { TemplateSource } from './batch/template-variables.js';
import type { Cli } from './cli.js';
import { CliError } from './cli-error.js';
import { undoOnInterrupt } from './on-interrupt.js';
import { type PageFlags, type PageOptions, readPageOptions } from './page-options.js';
import { readText } from './read-input.js';
import { note } from './terminal.js';

export const isLocalFile = (path: string): boolean =>
  path === '-' || statSync(path, { throwIfNoEntry: false })?.isDirectory() === false;

/** By its id, or by its name in any letter case. */
export async function findTemplate(client: Paperhook, reference: string, kind = 'stored template'): Promise<Template> {
  if (/^\d+$/.test(reference)) return client.templates.get(Number(reference));
  const ids: number[] = [];
  for await (const { id, name } of client.templates.list({ limit: 100 })) {
    if (name.toLowerCase() === reference.toLowerCase()) ids.push(id);
  }
  if (ids.length === 1) return client.templates.get(ids[0] as number);
  if (ids.length > 1) throw new CliError(`Templates ${ids.join(', ')} are all named "${reference}". Give the id.`);
  throw new CliError(`There is no ${kind} "${reference}". See: paperhook templates list`);
}

export interface OpenTemplate {
  source: TemplateSource;
  strict?: boolean;
  /** Runs work with the options of a render job that fills it. A file is stored only for that long. */
  use<Result>(work: (options: PageOptions & { template_id: number }) => Promise<Result>): Promise<Result>;
}

/** A file, or the id or name of a stored template. */
export async function openTemplate(cli: Cli, reference: string, flags: PageFlags): Promise<OpenTemplate> {
  const page = await readPageOptions(flags);
  if (!isLocalFile(reference)) {
    const { id, html, header, footer, options } = await findTemplate(
      cli.client(),
      reference,
      'file or stored template',
    );
    // A part that the job replaces is not filled.
    const source = {
      template: html,
      header: page.header === undefined ? header : null,
      footer: page.footer === undefined ? footer : null,
    };
    return {
      source,
      strict: page.strict ?? options?.strict !== false,
      use: (work) => work({ ...page, template_id: id }),
    };
  }
  const { header, footer, ...options } = page;
  const html = await readText(reference, { html: true });
  return {
    source: { template: html, header, footer },
    strict: page.strict,
    async use(work) {
      const { templates } = cli.client();
      const { id } = await templates.create({ name: basename(reference).slice(0, 100), html, header, footer });
      const remove = (): Promise<void> =>
        templates.delete(id).catch(() => note(`warning: the file is still stored, as template ${id}.`));
      return undoOnInterrupt(remove, () => work({ ...options, template_id: id })).finally(remove);
    },
  };
}
