import { extname } from 'node:path';
import { type Command, Option } from 'commander';
import type { NewJob, Tool } from '../../client/index.js';
import { examples, list, number, whole } from '../arguments.js';
import type { Cli } from '../cli.js';
import { CliError } from '../cli-error.js';
import { checkDestination, withOutput } from '../files/destination.js';
import { openInputs } from '../open-inputs.js';
import { withStrict } from '../page-options.js';
import { rethrowWithAdvice, runJob } from '../run-job.js';

const pages = ['--pages <pages>', 'such as "1-3,7", last or odd (default: all)'] as const;
const password = (description: string): Option =>
  new Option('--password <password>', description).env('PAPERHOOK_PDF_PASSWORD');
const documentFaults = 'a missing picture or clipped text in an HTML, Markdown or Office file (the default)';
const formats: Record<string, string> = { '.png': 'png', '.jpg': 'jpeg', '.jpeg': 'jpeg' };

/** One command for each PDF tool. A flag that is not handled here is the tool's option of that name. */
export function register(cli: Cli): void {
  const tool = (name: Tool, inputs: string, description: string, example: string): Command => {
    const command = withOutput(cli.program.command(name).description(description))
      .argument(inputs, 'a file, -, an address, or the id of a document or a job')
      .option('--save', 'also keep the result in the library')
      .addHelpText('after', examples(`${name} ${example}`));
    // `protect` sets a password; every other tool opens its inputs with one.
    if (name !== 'protect') command.addOption(password('opens an encrypted input'));
    return command.action(async (given: string | string[], flags) => {
      const { output, force, save, image, password, ownerPassword, currentPassword, ...options } = flags;
      if (name === 'protect') Object.assign(options, { password, owner_password: ownerPassword });
      if (name === 'convert') options.to ??= formats[extname(output).toLowerCase()] ?? 'pdf';
      if (name === 'watermark' && !image === !options.text) throw new CliError('Give either --text or --image.');
      const sources = [given, image ?? []].flat();
      const { inputs, files } = await openInputs(sources, name === 'protect' ? currentPassword : password);
      await checkDestination({ output, force }, sources);
      await runJob(cli, { tool: name, options, inputs, save } as NewJob, { output, force }, files).catch((error) =>
        rethrowWithAdvice(error, files.length > 0),
      );
    });
  };

  tool('merge', '<inputs...>', 'Join PDFs, in the order given', 'a.pdf b.pdf -o out.pdf');

  tool('split', '<input>', 'Split a PDF into pages or ranges', 'book.pdf --ranges 1-3,4- -o parts/')
    .option('--ranges <ranges>', 'one output for each, separated by commas (default: each page)', list)
    .option('--attachments', "copy the document's attached files into every part");

  tool('watermark', '<input>', 'Put text or an image over the pages', 'a.pdf --text DRAFT -o draft.pdf')
    .option('--text <text>', 'in any script')
    .option('--image <file>', 'an image in place of text')
    .option('--opacity <share>', 'from 0 to 1', number)
    .option('--rotation <degrees>', 'anticlockwise', number)
    .option('--scale <share>', 'how much of the page it spans, up to 1', number)
    .option('--color <hex>', "of the text, such as '#c00000'")
    .option(...pages);

  tool('compress', '<input>', 'Make a PDF smaller', 'scan.pdf --level small -o small.pdf').addOption(
    new Option('--level <level>', 'by default balanced').choices(['lossless', 'balanced', 'small']),
  );

  tool('protect', '<input>', 'Encrypt a PDF with AES-256', 'a.pdf --password s3cret -o locked.pdf')
    .addOption(password('needed to open the result'))
    .option('--current-password <password>', 'opens an encrypted input')
    .option('--owner-password <password>', 'lifts the limits of --permissions')
    .option('--permissions <names>', 'none, or of print, copy, modify, annotate, fill_forms, assemble', (text) =>
      text === 'none' ? [] : list(text),
    );

  tool('unlock', '<input>', "Remove a PDF's password", 'locked.pdf --password s3cret -o open.pdf');

  tool('rotate', '<input>', 'Turn pages clockwise', 'scan.pdf --degrees 180 --pages even -o fixed.pdf')
    .option('--degrees <degrees>', '90 (the default), 180 or 270', number)
    .option(...pages);

  const convert = tool(
    'convert',
    '<inputs...>',
    'Make a PDF of images, Markdown, HTML or Office files, or images of a PDF',
    'a.pdf --to png -o pages/',
  )
    .addOption(
      new Option('--to <kind>', "by default the output's extension, or else pdf").choices(['pdf', 'png', 'jpeg']),
    )
    .option('--dpi <number>', 'of images', whole)
    .option('--quality <number>', 'of JPEG, up to 100', whole)
    .option('--format <paper>', 'A3, A4, A5, Letter or Legal')
    .option(...pages);
  withStrict(convert, documentFaults);

  const extract = tool(
    'extract',
    '<input>',
    'Read the text or the tables of a PDF, or recognise a scan',
    'report.pdf --kind tables -o tables/',
  )
    .addOption(new Option('--kind <kind>').choices(['text', 'ocr', 'tables']).default('text'))
    .option('--languages <names>', 'Tesseract models for OCR, such as pol,ces; see paperhook doctor', list)
    .option(...pages);
  withStrict(extract, documentFaults);
}
