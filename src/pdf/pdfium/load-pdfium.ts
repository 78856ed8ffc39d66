import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import type { WrappedPdfiumModule } from '@embedpdf/pdfium';
import { offerSystemFonts } from './offer-system-fonts.js';

/** Views of PDFium's memory. They are replaced when it grows, so read them afresh after each call. */
interface Memory {
  HEAPU8: Uint8Array;
  HEAPU32: Uint32Array;
  HEAPF32: Float32Array;
  HEAPF64: Float64Array;
}

export type Pdfium = WrappedPdfiumModule & {
  pdfium: Memory;
  /** The address of 64 bytes for the values that a call hands back through pointers. */
  out: number;
};

let loaded: Promise<Pdfium> | undefined;

async function start(): Promise<Pdfium> {
  const { init } = await import('@embedpdf/pdfium');
  const wasmBinary = await readFile(createRequire(import.meta.url).resolve('@embedpdf/pdfium/pdfium.wasm'));
  const api = await init({ wasmBinary });
  api.PDFiumExt_Init();
  const pdfium = Object.assign(api, { out: api.pdfium.wasmExports.malloc(64) }) as Pdfium;
  offerSystemFonts(pdfium);
  return pdfium;
}

export function loadPdfium(): Promise<Pdfium> {
  loaded ??= start();
  return loaded;
}

/** WebAssembly memory never shrinks, and cannot be trusted after a trap: the next document gets a new instance. */
export function discardPdfium(): void {
  loaded = undefined;
}

/** The 32-bit floats that the last call wrote at `out`. */
export function floatsOut(api: Pdfium): Float32Array {
  return api.pdfium.HEAPF32.subarray(api.out / 4, api.out / 4 + 16);
}
