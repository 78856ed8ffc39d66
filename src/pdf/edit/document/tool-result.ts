import type { ToolOutput, ToolResult } from '../../tool.js';
import type { PdfDocument } from './objects.js';
import { writePdf } from './write-pdf.js';

/** A file's name without folders, control characters or `.pdf`. */
export function nameStem(name: string): string {
  const lastPart = name.split(/[/\\]/).at(-1) ?? '';
  return lastPart.replace(/\p{Cc}|\.pdf$|^\.+/giu, '') || 'document';
}

export function pdfOutput(name: string, bytes: Uint8Array, pages: number): ToolOutput {
  return { name: `${nameStem(name)}.pdf`, bytes, contentType: 'application/pdf', pages };
}

/** What the owner of an input should know about any file written from it. */
export function rewriteWarnings({ name, encrypted, signed, damaged }: PdfDocument): string[] {
  return [
    encrypted && `"${name}" was protected, and the output is not. Run protect on it to set a password again.`,
    signed && `"${name}" was digitally signed. No signature stays valid through an edit, so the output has none.`,
    damaged && `"${name}" is damaged, and was read as far as it could be. Check the output.`,
  ].filter((warning) => warning !== false);
}

export function editedResult(
  document: PdfDocument,
  filename: string | undefined,
  bytes: Uint8Array = writePdf(document),
): ToolResult {
  return {
    outputs: [pdfOutput(filename ?? document.name, bytes, document.pages.length)],
    warnings: rewriteWarnings(document),
  };
}
