import { randomBytes } from 'node:crypto';
import { PDF } from '@libpdf/core';
import { WorkError } from '../../platform/work-error.js';
import { latin1 } from '../edit/document/objects.js';
import { openPdf } from '../edit/document/open-pdf.js';
import { editedResult } from '../edit/document/tool-result.js';
import type { ToolContext, ToolInputs, ToolResult } from '../tool.js';
import { loadSigner } from './load-signer.js';
import type { SealOptions } from './options.js';

/** Whether the signed ranges leave out nothing but the signature itself. `update` is where the seal's objects start. */
function coversWholeFile(bytes: Uint8Array, update: number): boolean {
  const range = /\/ByteRange\s*\[\s*0\s+(\d+)\s+(\d+)\s+(\d+)\s*\]/.exec(latin1(bytes.subarray(update))) ?? [];
  const [gapStart = 0, gapEnd = 0, rest = 0] = range.slice(1).map(Number);
  return gapEnd + rest === bytes.length && /^<[0-9a-f]+>$/i.test(latin1(bytes.subarray(gapStart, gapEnd)));
}

/** Adds one PAdES (B-B) signature over the whole file. */
export async function seal([input]: ToolInputs, options: SealOptions, context: ToolContext): Promise<ToolResult> {
  const { signer } = await loadSigner(options.identity, options.time);
  const document = await openPdf({ ...input, dropsProtection: true }, context.maxPages);
  // libpdf appends the seal to the file, which it does reliably only to a sound and unencrypted one.
  const { outputs, warnings } = editedResult({ ...document, protection: undefined }, options.filename);
  const unsealed = outputs[0].bytes;
  const { bytes } = await (await PDF.load(unsealed)).sign({
    signer,
    subFilter: 'ETSI.CAdES.detached',
    signingTime: options.time,
    // A field of its own, or it would take an empty one that is meant for a person.
    fieldName: `Seal-${randomBytes(4).toString('hex')}`,
    ...(options.reason && { reason: options.reason }),
  });
  if (!coversWholeFile(bytes, unsealed.length)) {
    throw new WorkError(
      'seal_failed',
      `The seal of "${input.name}" does not cover the whole file, so it was not used.`,
    );
  }
  return { outputs: [{ ...outputs[0], bytes }], warnings };
}
