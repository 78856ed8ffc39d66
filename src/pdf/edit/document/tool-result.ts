import type { ToolOutput, ToolResult } from '../../tool.js';
import type { PdfDocument } from './objects.js';
import { writePdf } from './write-pdf.js';

/** A file's name without folders, control characters or `.pdf`. */
export function nameStem(name: string): string {
  const lastPart = name.split(/[/\\]/).at(-1) ?? '';
  return lastPart.replace(/\p{Cc}|\.pdf$|^\.+/giu, '') || 'document';
}

export function pdfOutput(name: string, bytes: Uint8Array, { pages, password }: PdfDocument): ToolOutput {
  return { name: `${nameStem(name)}.pdf`, bytes, contentType: 'application/pdf', pages: pages.length, password };
}

/** What the owner of an input should know about any file written from it. */
export function rewriteWarnings({ name, encrypted, password, signed, damaged }: PdfDocument): string[] {
  return [
    password !== undefined &&
      `"${name}" needs a password, so the output needs the one given for it. Run unlock to remove it.`,
    encrypted &&
      password === undefined &&
      `"${name}" was protected, and the output is not. Run protect on it to restrict it again.`,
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
    outputs: [pdfOutput(filename ?? document.name, bytes, document)],
    warnings: rewriteWarnings(document),
  };
}
