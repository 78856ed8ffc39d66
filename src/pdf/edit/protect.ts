import type { ToolContext, ToolInputs, ToolResult } from '../tool.js';
import { createEncryption } from './document/create-encryption.js';
import { assign, dict } from './document/objects.js';
import { openPdf } from './document/open-pdf.js';
import { editedResult } from './document/tool-result.js';
import { writePdf } from './document/write-pdf.js';
import type { ProtectOptions } from './options.js';

export async function protect([input]: ToolInputs, options: ProtectOptions, context: ToolContext): Promise<ToolResult> {
  const document = await openPdf(input, context.maxPages);
  if (document.version < 2) {
    // Before PDF 2.0, AES-256 is this extension of version 1.7.
    document.version = 1.7;
    const extensions = document.catalog.getDict('Extensions') ?? dict();
    document.catalog.set('Extensions', assign(extensions, { ADBE: dict({ BaseVersion: '1.7', ExtensionLevel: 8 }) }));
  }
  const bytes = writePdf(document, { encryption: createEncryption(options) });
  return editedResult({ ...document, encrypted: false }, options.filename, bytes);
}
