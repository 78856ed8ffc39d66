import { Option } from 'commander';
import { toJson } from '../../client/raw-json.js';
import { examples, pairs, whole } from '../arguments.js';
import { progressBar } from '../batch/progress-bar.js';
import { namesAZip, type RowResult, saveBatch } from '../batch/save-batch.js';
import type { Cli } from '../cli.js';
import { CliError, exitCodes } from '../cli-error.js';
import { checkDestination, namesAFile, withOutput } from '../files/destination.js';
import { isLocalFile, openTemplate } from '../find-template.js';
import { undoOnInterrupt } from '../on-interrupt.js';
import { withPageOptions } from '../page-options.js';
import { readText } from '../read-input.js';
import { describeJobError, localFileAdvice } from '../run-job.js';
import { count, note, safeLines } from '../terminal.js';

function reportRows(file: string, results: RowResult[]): void {
  // A missing logo is the same warning on every row.
  const warned = new Map<string, number[]>();
  for (const { line, warnings } of results) {
    for (const warning of warnings) warned.get(warning)?.push(line) ?? warned.set(warning, [line]);
  }
  for (const [warning, [first, ...others]] of warned) {
    note(`warning: ${file}, line ${first}${others.length ? ` and ${others.length} more` : ''}: ${warning}`);
  }
  for (const { line, error } of results) if (error) note(`error: ${file}, line ${line}: ${describeJobError(error)}`);
}

export function register(cli: Cli): void {
  const command = cli.program
    .command('batch')
    .description('Make one PDF for each row of a CSV file')
    .argument('<template>', 'a Twig file, or the id or name of a stored template')
    .argument('<rows>', 'a CSV file with a header, or - for standard input');
  withOutput(command, 'a folder, or a file that ends in .zip')
    .option('--name <pattern>', 'a column, or a pattern such as "invoice-{number}"; {#} counts the PDFs')
    .option('--set <name=value>', 'a value for every row; repeatable', pairs('='))
    .option('--group-by <column>', 'rows with the same value in this column make one PDF')
    .option('--into <list>', "the template's list that gets those rows (default: its only one)")
    .option('--dry-run', 'print the rows as they would be sent, and make nothing')
    .addOption(new Option('--decimal <mark>', 'where numbers leave it open').choices(['.', ',']))
    .addOption(new Option('--date-order <order>', 'where dates leave it open').choices(['dmy', 'mdy', 'ymd']))
    .option('--delimiter <character>', 'such as ";" or tab (default: found in the header)')
    .option('--header-line <line>', "by default the row that names the template's values", whole)
    .option('--encoding <name>', 'of the CSV file, such as windows-1252', 'utf-8');
  withPageOptions(command)
    .addHelpText(
      'after',
      examples(
        "batch invoice.twig orders.csv --name 'invoice-{number}' -o invoices/",
        'batch invoice.twig order-lines.csv --group-by number --into lines --name number',
        'batch Certificate people.csv --name email -o certificates.zip',
      ),
    )
    .action(async (reference: string, file: string, flags) => {
      const text = await readText(file, { encoding: flags.encoding, remedy: ' CSV, or give --encoding windows-1252' });
      const template = await openTemplate(cli, reference, flags);
      const { prepareRows } = await import('../batch/prepare-rows.js');
      const rows = prepareRows(file, text, template.source, { ...flags, strict: template.strict });
      if (flags.dryRun) {
        const lines = rows.map(({ line, ...sent }) => toJson(cli.options.json ? { line, ...sent } : sent));
        process.stdout.write(`${safeLines(cli.options.json ? `[\n${lines.join(',\n')}\n]` : lines.join('\n'))}\n`);
        return;
      }

      const client = cli.client();
      if (namesAFile(flags.output) && !namesAZip(flags.output)) {
        throw new CliError(`-o ${flags.output} names a file. Give a folder, or a name that ends in .zip.`);
      }
      await checkDestination(flags, [reference, file]);
      const batch = await template.use(async (options) => {
        const created = client.batches.create({
          items: rows.map(({ filename, data }) => ({ tool: 'render', options: { ...options, filename, data } })),
        });
        return undoOnInterrupt(
          async () => client.batches.cancel((await created).id),
          async () => client.batches.wait((await created).id, { onProgress: progressBar() }),
        );
      });
      const results = await saveBatch(client, batch, rows, flags);
      reportRows(file, results);
      if (isLocalFile(reference) && results.some(({ error }) => error?.code === 'resource_failed'))
        note(localFileAdvice);
      const { succeeded, failed } = batch.counts;
      const summary = `${count(succeeded, 'PDF')} in ${flags.output}${failed ? `; ${count(failed, 'row')} failed` : ''}`;
      if (flags.output !== '-') cli.print({ ...batch, rows: results }, summary);
      if (failed) process.exitCode = exitCodes.failed;
    });
}
