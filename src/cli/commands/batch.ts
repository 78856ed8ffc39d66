import { basename } from 'node:path';
import { type Command, Option } from 'commander';
import { toJson } from '../../client/raw-json.js';
import { countsOf } from '../../client/resources/batches.js';
import { describeJobError, describeWarning, lacksLocalFile, localFileAdvice } from '../advice.js';
import { examples, list, pairs, whole } from '../arguments.js';
import type { Worksheet } from '../batch/read-workbook.js';
import { namesAZip, type RowResult, saveBatch, sendStepFiles } from '../batch/transfer-files.js';
import type { Cli } from '../cli.js';
import { CliError, exitCodes } from '../errors.js';
import { checkDestination, namesAFile, withOutput } from '../files/destination.js';
import { isLocalFile, openTemplate } from '../find-template.js';
import { undoOnInterrupt } from '../on-interrupt.js';
import { withPageOptions } from '../page-options.js';
import { readText } from '../read-input.js';
import { readSteps, withSteps } from '../steps.js';
import { count, note, progressBar, safeLines } from '../terminal.js';

async function readContent(
  file: string,
  flags: { encoding: string; decimal?: '.' | ',' },
): Promise<string | Worksheet[]> {
  if (/\.xls[xm]$/i.test(file)) return (await import('../batch/read-workbook.js')).readWorkbook(file, flags.decimal);
  if (/\.(xlsb?|ods|numbers)$/i.test(file)) throw new CliError(`${file} cannot be read. Save it as .xlsx or CSV.`);
  return readText(file, { encoding: flags.encoding, remedy: ' CSV, or give --encoding windows-1252' });
}

function reportRows(file: string, results: RowResult[], command: Command, steps: unknown[]): void {
  // Group equal warnings, since a missing logo gives the same warning on every row.
  const warned = new Map<string, number[]>();
  for (const { line, warnings } of results) {
    for (const warning of warnings) warned.get(warning)?.push(line) ?? warned.set(warning, [line]);
  }
  for (const [warning, [first, ...others]] of warned) {
    const lines = `line ${first}${others.length ? ` and ${others.length} more` : ''}`;
    note(`warning: ${file}, ${lines}: ${describeWarning(warning, command, steps)}`);
  }
  for (const { line, error } of results) {
    if (error && error.code !== 'cancelled') note(`error: ${file}, line ${line}: ${describeJobError(error, command)}`);
  }
}

export function register(cli: Cli): void {
  const command = cli.program
    .command('batch')
    .description('Make one PDF for each row of a CSV file or an Excel workbook')
    .argument('<template>', 'a Twig file, a template folder, or the id, slug or name of a stored template')
    .argument('<rows>', 'a CSV or .xlsx file with a header, or - for CSV on standard input');
  withOutput(command, 'a folder, or a file that ends in .zip')
    .option('--name <pattern>', 'a column, or a pattern such as "invoice-{number}"; {#} counts the PDFs')
    .option('--set <name=value>', 'a value for every row; repeatable', pairs('='))
    .option('--group-by <column>', 'rows with the same value in this column make one PDF')
    .option('--into <list>', "the template's list that gets those rows (default: its only one)")
    .option('--metadata <column>', "put this column's cell into each item's metadata and event; repeatable", list)
    .option('--sheet <name>', "of a workbook (default: the one whose header names the template's values)")
    .addOption(new Option('--hidden-rows <choice>', 'where a workbook has some').choices(['skip', 'read']))
    .option('--dry-run', 'print the rows as they would be sent, and make nothing')
    .addOption(new Option('--decimal <mark>', 'where numbers leave it open').choices(['.', ',']))
    .addOption(new Option('--date-order <order>', 'where dates leave it open').choices(['dmy', 'mdy', 'ymd']))
    .option('--delimiter <character>', 'such as ";" or tab (default: found in the header)')
    .option('--header-line <line>', "by default the row that names the template's values", whole)
    .option('--encoding <name>', 'of the CSV file, such as windows-1252', 'utf-8');
  withPageOptions(withSteps(command))
    .addHelpText(
      'after',
      examples(
        "batch invoice.twig orders.csv --name 'invoice-{number}' -o invoices/",
        'batch invoice.twig order-lines.csv --group-by number --into lines --name number',
        'batch invoice lines.xlsx --group-by number --metadata number --then @factur-x.json',
        'batch Certificate people.csv --name email -o certificates.zip',
      ),
    )
    .action(async (reference: string, file: string, flags) => {
      const content = await readContent(file, flags);
      const { steps = [], files, paths } = await readSteps(flags);
      const template = await openTemplate(cli, reference, flags);
      const { prepareRows } = await import('../batch/prepare-rows.js');
      const filledFiles = steps.flatMap(({ inputs = [] }) => inputs).flatMap((input) => input.file ?? []);
      const rows = prepareRows(file, content, template.source, { ...flags, filledFiles, strict: template.strict });
      if (flags.dryRun) {
        const lines = rows.map(({ line, ...sent }) => toJson(cli.options.json ? { line, ...sent } : sent));
        process.stdout.write(`${safeLines(cli.options.json ? `[\n${lines.join(',\n')}\n]` : lines.join('\n'))}\n`);
        return;
      }

      const client = cli.client();
      if (namesAFile(flags.output) && !namesAZip(flags.output)) {
        throw new CliError(`-o ${flags.output} names a file. Give a folder, or a name that ends in .zip.`);
      }
      await checkDestination(flags, [reference, file, ...paths]);
      const source = file === '-' ? 'Standard input' : basename(file).replace(/\p{Cc}/gu, ' ');
      const batch = await template.use(async (options) => {
        const created = client.batches.create({
          items: rows.map(({ line, filename, data, metadata }) => ({
            tool: 'render',
            options: { ...options, filename, data },
            then: steps,
            label: `${source}, line ${line}`,
            metadata,
          })),
        });
        const cancel = async (): Promise<unknown> => client.batches.cancel((await created).id);
        return undoOnInterrupt(cancel, async () => {
          const { id } = await created;
          await sendStepFiles(client, id, steps, files).catch(async (error) => {
            await cancel();
            throw error;
          });
          return client.batches.wait(id, { onProgress: progressBar() });
        });
      });
      const results = await saveBatch(client, batch, rows, flags);
      reportRows(file, results, command, steps);
      if (isLocalFile(reference) && results.some(({ error }) => error && lacksLocalFile(error))) note(localFileAdvice);
      const { succeeded, failed, cancelled } = countsOf(batch);
      const missing = Object.entries({ failed, cancelled })
        .filter(([, items]) => items > 0)
        .map(([state, items]) => `${count(items, 'row')} ${state}`);
      const summary = [`${count(succeeded, 'PDF')} in ${flags.output}`, ...missing].join('; ');
      if (flags.output !== '-') cli.print({ ...batch, rows: results }, summary);
      if (missing.length > 0) process.exitCode = exitCodes.failed;
    });
}
