import { basename, extname } from 'node:path';
import type { Command } from 'commander';
import type { Template } from '../../client/index.js';
import { examples, listCommand } from '../arguments.js';
import type { Cli } from '../cli.js';
import { confirm } from '../confirm.js';
import { findTemplate } from '../find-template.js';
import { readPageOptions, withPageOptions } from '../page-options.js';
import { readJson, readText } from '../read-input.js';
import { details } from '../terminal.js';

const withContents = (command: Command): Command =>
  withPageOptions(command.option('--name <name>', "at first the file's")).option(
    '--sample-data <json>',
    'for previews: JSON, @FILE, or - for standard input',
  );

function describe({ html, header, footer, ...facts }: Template): string {
  const parts = Object.entries({ header, html, footer }).filter(([, text]) => text);
  return [details(facts), ...parts.map(([name, text]) => `--- ${name}\n${text}`)].join('\n\n');
}

export function register(cli: Cli): void {
  const templates = cli.program
    .command('templates')
    .description('Manage stored Twig templates')
    .addHelpText(
      'after',
      examples(
        'templates create invoice.twig --footer footer.twig --format Letter',
        'templates update invoice new.twig',
      ),
    );
  const one = (name: string, description: string): Command =>
    templates.command(name).description(description).argument('<template>', 'its id or name');

  withContents(templates.command('create <file>').description('Store a template, and print its id')).action(
    async (file, flags) => {
      const { header, footer, ...options } = await readPageOptions(flags);
      const template = await cli.client().templates.create({
        name: flags.name ?? basename(file, extname(file)),
        html: await readText(file, { html: true }),
        sample_data: flags.sampleData && (await readJson(flags.sampleData, '--sample-data')),
        ...{ header, footer, options },
      });
      cli.print(template, String(template.id));
    },
  );

  listCommand(templates, 'List templates').action((options) =>
    cli.printList(cli.client().templates.list(), options, { id: 'id', name: 'name', updated: 'updated_at' }),
  );

  one('show', 'Show a template and its Twig').action(async (reference) => {
    const template = await findTemplate(cli.client(), reference);
    cli.print(template, describe(template));
  });

  withContents(one('update', 'Change a template; what is not given stays'))
    .argument('[file]', 'its new Twig')
    .action(async (reference, file, flags) => {
      const { id, options: kept } = await findTemplate(cli.client(), reference);
      const { header, footer, ...options } = await readPageOptions(flags);
      const changed = Object.entries(options).filter(([, value]) => value !== undefined);
      const template = await cli.client().templates.update(id, {
        name: flags.name,
        html: file && (await readText(file, { html: true })),
        sample_data: flags.sampleData && (await readJson(flags.sampleData, '--sample-data')),
        ...{ header, footer, options: { ...kept, ...Object.fromEntries(changed) } },
      });
      cli.print(template, `Template ${id} is updated.`);
    });

  one('delete', 'Delete a template')
    .option('-y, --yes', 'do not ask first')
    .action(async (reference, options) => {
      const { id, name } = await findTemplate(cli.client(), reference);
      await confirm(`Delete template ${id}, ${name}?`, options);
      await cli.client().templates.delete(id);
      cli.print({ id, deleted: true }, `Template ${id} is deleted.`);
    });
}
