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

/** Where the file says that each object is, by its number. */
type Index = Map<number, { type: 'uncompressed'; offset: number } | { type: 'compressed' | 'free' }>;

/** libpdf keeps the index to itself. The last thing that `PDF.load` asks for the keys of is that index, so it is caught there. */
function loadWithIndex(bytes: Uint8Array, credentials: string): { loading: Promise<PDF>; index: Index } {
  const { keys } = Map.prototype;
  const asked: Index[] = [];
  Map.prototype.keys = function (this: Index) {
    asked.push(this);
    return keys.call(this);
  };
  try {
    const loading = PDF.load(bytes, { credentials });
    return { loading, index: asked.at(-1) ?? new Map() };
  } finally {
    Map.prototype.keys = keys;
  }
}

/** Stands for an object that is referred to but cannot be found. It is written as null. */
export const missing: PdfNull = Object.create(PdfNull.instance);

/** Replaces every reference that `root` leads to by its target, and lists the dictionaries on the way. */
function linkObjects(
  root: PdfDict,
  pdf: PDF,
  bytes: Uint8Array,
  entries: Index,
): Pick<ParsedPdf, 'dicts' | 'misplaced'> {
  let misplaced = false;
  // libpdf takes whichever object it finds first from an entry's offset, and never looks at that object's number.
  const resolve = (reference: PdfRef): PdfObject => {
    const entry = entries.get(reference.objectNumber);
    if (entry?.type === 'uncompressed') {
      // Some producers, macOS among them, list an object that they never wrote at offset 0.
      if (entry.offset === 0) return PdfNull.instance;
      const number = Number.parseInt(latin1(bytes.subarray(entry.offset, entry.offset + 16)), 10);
      if (number >= 0 && number !== reference.objectNumber) {
        misplaced = true;
        return missing;
      }
    }
    return pdf.context.registry.resolve(reference) ?? missing;
  };
  const dicts: PdfDict[] = [];
  const targets = new Map<number, PdfObject>();
  const pending: (PdfDict | PdfArray)[] = [root];
  const follow = (value: PdfObject): PdfObject => {
    if (value instanceof PdfDict || value instanceof PdfArray) pending.push(value);
    if (!(value instanceof PdfRef)) return value;
    let target = targets.get(value.objectNumber);
    if (!target) {
      targets.set(value.objectNumber, PdfNull.instance);
      target = follow(resolve(value));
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
  return { dicts, misplaced };
}

export interface ParsedPdf {
  pdf: PDF;
  trailer: PdfDict;
  dicts: PdfDict[];
  /** The index leads to another object than the one that it names. */
  misplaced: boolean;
  password: string;
}

/** Undefined where the password does not open the file. */
export async function parsePdf(bytes: Uint8Array, password: string, asLatin1: boolean): Promise<ParsedPdf | undefined> {
  const { loading, index } = withByteCodecs(() => loadWithIndex(bytes, password), asLatin1 ? password : undefined);
  const pdf = await loading;
  if (!pdf.isAuthenticated) return undefined;
  const trailer = new PdfDict(
    [...pdf.context.info.trailer].filter(([key]) => ['Root', 'Info', 'ID'].includes(key.value)),
  );
  return { pdf, trailer, password, ...withByteCodecs(() => linkObjects(trailer, pdf, bytes, index)) };
}
