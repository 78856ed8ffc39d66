import { WorkError } from '../../../platform/errors.js';
import { nameStem } from '../../edit/document/tool-result.js';
import { passwordError } from '../../password-error.js';
import type { ToolContext, ToolInput, ToolResult } from '../../tool.js';
import { fitsPdf } from '../protect/descriptor.js';
import type { ToPdfOptions } from './descriptor.js';
import { identifyFile } from './identify-file.js';
import { settingNeedingOffice } from './office-options.js';

/** The first bytes of the container of Office's older formats, in which it also stores every encrypted file. */
const CONTAINER = Buffer.from('d0cf11e0a1b11ae1', 'hex');

/** Excel encrypts a workbook that is only locked against changes with this published password. */
const PUBLIC_PASSWORD = 'VelvetSweatshop';

/** Opens an encrypted Microsoft Office file. `password` is the input's, if the file cannot be opened without it. */
async function decryptOfficeFile(input: ToolInput): Promise<{ opened: ToolInput; password?: string }> {
  const { name, password } = input;
  if (!CONTAINER.equals(input.bytes.subarray(0, CONTAINER.length))) return { opened: input };
  const { default: office } = await import('officecrypto-tool');
  const bytes = Buffer.from(input.bytes);
  try {
    if (!office.isEncrypted(bytes)) return { opened: input };
  } catch {
    // LibreOffice may still read it, and otherwise reports the damage.
    return { opened: input };
  }
  let cause: unknown;
  for (const attempt of new Set([password || PUBLIC_PASSWORD, PUBLIC_PASSWORD])) {
    try {
      const opened = { name, bytes: await office.decrypt(bytes, { password: attempt }) };
      return attempt === PUBLIC_PASSWORD ? { opened } : { opened, password: attempt };
    } catch (error) {
      cause ??= error;
    }
  }
  throw passwordError(name, password, cause);
}

interface Converted {
  pdf: ToolInput;
  warnings: string[];
}

/** Any supported file as a PDF. It keeps its name, so that messages speak of the file that was sent. */
async function toPdf(
  input: ToolInput,
  context: ToolContext,
  { format: paper, strict = true, landscape, office }: ToPdfOptions,
): Promise<Converted> {
  const { name } = input;
  const file = await identifyFile(input);
  const unmet = file.kind !== 'office' && settingNeedingOffice(office);
  if (unmet) {
    const remedy = /watermark/.test(unmet) ? 'Add the watermark in a step of its own.' : 'Leave the setting out.';
    throw new WorkError(
      'invalid_options',
      `"${name}" is not an Office file, so office.${unmet} cannot apply to it. ${remedy}`,
    );
  }
  switch (file.kind) {
    case 'pdf':
      return { pdf: input, warnings: [] };
    case 'image':
    case 'heic': {
      const { imageToPdf } = await import('./image-to-pdf.js');
      return { pdf: { name, bytes: await imageToPdf(input, file.kind, context.maxPages, paper) }, warnings: [] };
    }
    case 'office': {
      const { officeToPdf } = await import('./office-to-pdf.js');
      return officeToPdf(input, file.format, { strict, landscape, office }, context);
    }
    default: {
      const { textToHtml } = await import('./text-to-html.js');
      const { bytes, warnings } = await context.printHtml(textToHtml(input, file.kind, paper), { strict, landscape });
      return { pdf: { name, bytes }, warnings };
    }
  }
}

/** An encrypted Office file becomes an encrypted PDF, so that every tool and later step treats the two alike. */
async function toPdfWithPassword(input: ToolInput, context: ToolContext, options: ToPdfOptions): Promise<Converted> {
  const { opened, password } = await decryptOfficeFile(input);
  if (!password || options.keep_office_password === false) return toPdf(opened, context, options);
  // Office allows longer passwords, and not every viewer would shorten what its user types.
  if (!fitsPdf(password)) {
    const message =
      `The password of "${input.name}" is longer than the 127 bytes that a PDF's can be. ` +
      'Save it with a shorter one. Or set "keep_office_password" to false in the convert tool, and then protect the PDF.';
    throw new WorkError('invalid_options', message);
  }
  const { pdf, warnings } = await toPdf(opened, context, options);
  const { protect } = await import('../protect/protect.js');
  const locked = await protect([pdf], { password }, context);
  return { pdf: { ...input, bytes: locked.outputs[0].bytes }, warnings: [...warnings, ...locked.warnings] };
}

/** Calls `work` with each input as a PDF, in order. `stem` is a unique prefix for the names of that input's outputs. */
export async function forEachAsPdf(
  inputs: ToolInput[],
  context: ToolContext,
  options: ToPdfOptions,
  work: (pdf: ToolInput, stem: string) => Promise<ToolResult>,
): Promise<ToolResult> {
  const results: ToolResult[] = [];
  const taken = new Set<string>();
  for (const [index, input] of inputs.entries()) {
    let stem = nameStem(input.name.replace(/\.[a-z]\w{1,7}$/i, ''));
    while (taken.has(stem.toLowerCase())) stem += ` (${index + 1})`;
    taken.add(stem.toLowerCase());
    const { pdf, warnings } = await toPdfWithPassword(input, context, options);
    results.push({ outputs: [], warnings }, await work(pdf, stem));
  }
  return { outputs: results.flatMap(({ outputs }) => outputs), warnings: results.flatMap(({ warnings }) => warnings) };
}
