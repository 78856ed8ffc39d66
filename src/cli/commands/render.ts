import { basename, extname } from 'node:path';
import { examples } from '../arguments.js';
import type { Cli } from '../cli.js';
import { CliError } from '../cli-error.js';
import { checkDestination, withOutput } from '../files/destination.js';
import { isLocalFile, openTemplate } from '../find-template.js';
import { isAddress } from '../open-inputs.js';
import { readPageOptions, withPageOptions } from '../page-options.js';
import { readJson, readText } from '../read-input.js';
import { rethrowWithAdvice, runJob } from '../run-job.js';

export function register(cli: Cli): void {
  withPageOptions(withOutput(cli.program.command('render').description('Make a PDF of HTML, a page or a template')))
    .argument('<source>', 'an HTML or Twig file, -, an address, or the id or name of a stored template')
    .option('-d, --data <json>', 'values for a template: JSON, @FILE, or - for standard input')
    .option('--save', 'also keep the PDF in the library')
    .addHelpText(
      'after',
      examples(
        'render report.html -o report.pdf --format Letter',
        'render invoice.twig --data @order.json -o invoice.pdf',
        'render https://example.com -o page.pdf',
      ),
    )
    .action(async (source: string, flags) => {
      const isFile = !isAddress(source) && isLocalFile(source);
      if (isFile && /\.(md|markdown|txt|pdf|docx?|odt|xlsx?|pptx?|png|jpe?g|webp|tiff?)$/i.test(source)) {
        throw new CliError(`${source} is not HTML. Use: paperhook convert`);
      }
      if (isAddress(source) && flags.data) throw new CliError('--data goes with a template, not with an address.');
      await checkDestination(
        flags,
        [source, flags.header, flags.footer, flags.data?.match(/^@(.+)/)?.[1]].filter(Boolean),
      );
      const filename = isFile && source !== '-' ? `${basename(source, extname(source))}.pdf` : undefined;
      const render = (options: object): Promise<void> =>
        runJob(cli, { tool: 'render', options: { ...options, filename }, save: flags.save }, flags).catch((error) =>
          rethrowWithAdvice(error, isFile),
        );

      if (isAddress(source)) return render({ ...(await readPageOptions(flags)), url: source });
      if (isFile && !flags.data && !/\.twig$/i.test(source)) {
        return render({ ...(await readPageOptions(flags)), html: await readText(source, { html: true }) });
      }
      const data = await readJson(flags.data ?? '{}', '--data');
      await (await openTemplate(cli, source, flags)).use((options) => render({ ...options, data }));
    });
}
