import { PDF, PdfArray, PdfDict, PdfNull, type PdfObject, PdfRef, PdfStream } from '@libpdf/core';
import { indirect, latin1 } from './objects.js';

/**
 * libpdf reads names and writes passwords as UTF-8, and has no setting for either. But names are bytes (Chinese font
 * names are often GBK, and would be destroyed), and passwords of older files are Latin-1. So its codecs are
 * swapped while `work` runs, which is synchronous (`PDF.load` awaits nothing): no other code sees the change.
 */
function withByteCodecs<Result>(work: () => Result, latin1Password?: string): Result {
  const [{ decode }, { encode }] = [TextDecoder.prototype, TextEncoder.prototype];
  TextDecoder.prototype.decode = (bytes) => latin1(bytes as Uint8Array);
  TextEncoder.prototype.encode = function (text) {
    return text && text === latin1Password ? Uint8Array.from(Buffer.from(text, 'latin1')) : encode.call(this, text);
  };
  try {
    return work();
  } finally {
    TextDecoder.prototype.decode = decode;
    TextEncoder.prototype.encode = encode;
  }
}

/** Stands for an object that is referred to but cannot be found. It is written as null. */
export const missing: PdfNull = Object.create(PdfNull.instance);

/** Replaces every reference that `root` leads to by its target, and lists the dictionaries on the way. */
function linkObjects(root: PdfDict, pdf: PDF): PdfDict[] {
  const dicts: PdfDict[] = [];
  const targets = new Map<number, PdfObject>();
  const pending: (PdfDict | PdfArray)[] = [root];
  const follow = (value: PdfObject): PdfObject => {
    if (value instanceof PdfDict || value instanceof PdfArray) pending.push(value);
    if (!(value instanceof PdfRef)) return value;
    let target = targets.get(value.objectNumber);
    if (!target) {
      targets.set(value.objectNumber, PdfNull.instance);
      target = follow(pdf.context.registry.resolve(value) ?? missing);
      if (target instanceof PdfDict || target instanceof PdfArray) indirect(target);
      targets.set(value.objectNumber, target);
    }
    return target;
  };
  for (let object = pending.pop(); object; object = pending.pop()) {
    if (object instanceof PdfArray) {
      for (let index = 0; index < object.length; index++) object.set(index, follow(object.at(index) as PdfObject));
      continue;
    }
    if (object instanceof PdfStream) object.delete('Length');
    for (const [key, value] of object) {
      const target = follow(value);
      if (target !== value) object.set(key, target);
    }
    dicts.push(object);
  }
  return dicts;
}

export interface ParsedPdf {
  pdf: PDF;
  trailer: PdfDict;
  dicts: PdfDict[];
  password: string;
}

/** Undefined where the password does not open the file. */
export async function parsePdf(bytes: Uint8Array, password: string, asLatin1: boolean): Promise<ParsedPdf | undefined> {
  const pdf = await withByteCodecs(() => PDF.load(bytes, { credentials: password }), asLatin1 ? password : undefined);
  if (!pdf.isAuthenticated) return undefined;
  const trailer = new PdfDict(
    [...pdf.context.info.trailer].filter(([key]) => ['Root', 'Info', 'ID'].includes(key.value)),
  );
  return { pdf, trailer, password, dicts: withByteCodecs(() => linkObjects(trailer, pdf)) };
}
