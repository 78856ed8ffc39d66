import type { ToolContext, ToolInput, ToolResult } from '../tool.js';
import type { PdfDocument } from './document/objects.js';
import { checkPageLimit, openPdf } from './document/open-pdf.js';
import { editedResult, rewriteWarnings } from './document/tool-result.js';
import { joinDocuments } from './merge/join-documents.js';
import type { MergeOptions } from './options.js';

export async function merge(inputs: ToolInput[], options: MergeOptions, context: ToolContext): Promise<ToolResult> {
  const documents: PdfDocument[] = [];
  let pages = 0;
  for (const input of inputs) {
    const document = await openPdf(input, context.maxPages);
    pages += document.pages.length;
    checkPageLimit(`With "${input.name}" the merged file has`, pages, context.maxPages);
    documents.push(document);
  }
  const locked = documents.find(({ password }) => password);
  // A PDF has one password, so the first stands for all.
  const warnings = documents.flatMap((document) =>
    rewriteWarnings(locked && document !== locked ? { ...document, encrypted: false, password: undefined } : document),
  );
  for (const { name, password } of documents) {
    if (password && password !== locked?.password)
      warnings.push(`"${name}" has another password than "${locked?.name}". Its own does not open the output.`);
  }
  for (const { name, catalog } of documents) {
    if (catalog.getDict('AcroForm')?.has('XFA'))
      warnings.push(`"${name}" has an XFA form. Only its ordinary fields are kept.`);
  }
  return { ...editedResult(joinDocuments(documents), options.filename), warnings };
}
