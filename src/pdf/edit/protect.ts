import type { ToolContext, ToolInputs, ToolResult } from '../tool.js';
import { createEncryption } from './document/create-encryption.js';
import { openPdf } from './document/open-pdf.js';
import { editedResult } from './document/tool-result.js';
import { writePdf } from './document/write-pdf.js';
import type { ProtectOptions } from './options.js';

export async function protect([input]: ToolInputs, options: ProtectOptions, context: ToolContext): Promise<ToolResult> {
  const document = await openPdf({ ...input, dropsProtection: true }, context.maxPages);
  return editedResult(document, options.filename, writePdf(document, { encryption: createEncryption(options) }));
}
