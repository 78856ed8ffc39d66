import { PdfDict } from '@libpdf/core';
import { dictsIn } from './objects.js';
import { byteString, readNameTree } from './trees.js';

export function attachmentName(file: PdfDict, key = ''): string {
  return (file.getString('UF') ?? file.getString('F') ?? byteString(key)).asString();
}

/** The files that belong to the document as a whole, with their names. Others hang on a page. */
export function documentAttachments(catalog: PdfDict): Map<PdfDict, string> {
  const files = new Map(dictsIn(catalog.get('AF')).map((file) => [file, attachmentName(file)]));
  for (const [key, file] of readNameTree(catalog.getDict('Names')?.get('EmbeddedFiles')))
    if (file instanceof PdfDict) files.set(file, attachmentName(file, key));
  return files;
}
