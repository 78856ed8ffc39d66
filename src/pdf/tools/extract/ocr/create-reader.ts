import { mkdtemp, readFile, symlink } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import Tesseract from 'tesseract.js';
import { WorkError } from '../../../../platform/errors.js';
import type { Box } from '../../../pdfium/word.js';
import { clip, type GreyImage, toPgm } from './grey-image.js';
import { installedModels, modelAdvice } from './installed-models.js';

/** Every place is in pixels of the whole image. */
export interface ReadWord extends Box {
  text: string;
  /** From 0 to 100. A clean word gets about 96 if the model's dictionary has it, and about 92 if not. */
  confidence: number;
}

export interface ReadLine extends Box {
  words: ReadWord[];
  baseline: Tesseract.Baseline;
  size: number;
}

export type Paragraph = ReadLine[];

export interface Reader {
  /** Reads a whole page, or a part that holds one paragraph or line. Several models are joined by `+`. */
  read(image: GreyImage, models: string, part?: Box & { holds: 'paragraph' | 'line' }): Promise<Paragraph[]>;
  close(): Promise<void>;
}

const layouts = { page: Tesseract.PSM.AUTO, paragraph: Tesseract.PSM.SINGLE_BLOCK, line: Tesseract.PSM.SINGLE_LINE };

/** Node's types lack it. */
declare const WebAssembly: { compile(bytes: Uint8Array): Promise<object> };

let compiled: Promise<unknown> | undefined;

/**
 * Each job has a new thread, so that it starts with fresh memory. V8 shares a module's machine code among threads for as
 * long as one holds it, which spares each later job a second of compiling. This Node may support only one of the builds.
 */
function holdMachineCode(): Promise<unknown> {
  const { resolve } = createRequire(createRequire(import.meta.url).resolve('tesseract.js'));
  compiled ??= Promise.allSettled(
    ['simd', 'relaxedsimd'].map(async (build) =>
      WebAssembly.compile(await readFile(resolve(`tesseract.js-core/tesseract-core-${build}.wasm`))),
    ),
  );
  return compiled;
}

/** Tesseract takes all its models from one folder. */
async function gatherModels(languages: string[], scratchDir: string): Promise<string> {
  const installed = installedModels();
  const folder = await mkdtemp(join(scratchDir, 'models-'));
  for (const name of new Set(['eng', ...languages])) {
    const file = installed.get(name);
    if (!file) {
      const known = [...installed.keys()].sort().join(', ');
      const message = `OCR has no model named "${name}". Choose from ${known}, or add it: ${modelAdvice(name)}.`;
      throw new WorkError('language_unavailable', message);
    }
    await symlink(file, join(folder, `${name}.traineddata`));
  }
  return folder;
}

function toLine({ words, bbox, baseline, rowAttributes }: Tesseract.Line, { left: x, top: y }: Box): ReadLine {
  const place = ({ x0, y0, x1, y1 }: Tesseract.Bbox): Box => ({
    left: x + x0,
    top: y + y0,
    right: x + x1,
    bottom: y + y1,
  });
  return {
    ...place(bbox),
    // A bar that is higher than the letters is the line of a table.
    words: words
      .map((word) => ({ ...place(word.bbox), text: word.text.trim(), confidence: word.confidence }))
      .filter(({ text, top, bottom }) => text && !(text === '|' && bottom - top > rowAttributes.rowHeight)),
    baseline: { x0: x + baseline.x0, y0: y + baseline.y0, x1: x + baseline.x1, y1: y + baseline.y1 },
    size: rowAttributes.rowHeight,
  };
}

/** Tesseract in a thread, which starts when it is first needed. The caller closes it. */
export async function createReader(languages: string[], scratchDir: string): Promise<Reader> {
  const langPath = await gatherModels(languages, scratchDir);
  let worker: Tesseract.Worker | undefined;
  // Start with a model that is known to be valid, because a failed start never returns.
  let loaded = 'eng';
  return {
    async read(image, models, part) {
      await holdMachineCode();
      worker ??= await Tesseract.createWorker(loaded, Tesseract.OEM.LSTM_ONLY, {
        langPath,
        gzip: false,
        cacheMethod: 'none',
        // The failed call rejects as well. Without a handler, the error is also thrown where nothing can catch it.
        errorHandler: () => {},
      });
      if (models !== loaded) {
        await worker.reinitialize(models).catch((cause) => {
          const message = `The OCR model "${models}" cannot be loaded. Install one that was made for Tesseract 4 or 5.`;
          throw new WorkError('language_unavailable', message, undefined, { cause });
        });
        loaded = models;
      }
      await worker.setParameters({
        tessedit_pageseg_mode: layouts[part?.holds ?? 'page'],
        user_defined_dpi: `${Math.max(70, image.dpi)}`,
        debug_file: '/dev/null',
      });
      const box = clip(image, part ?? { left: 0, top: 0, right: image.width, bottom: image.height });
      const { data } = await worker.recognize(toPgm(image, box), {}, { text: false, blocks: true });
      return (data.blocks ?? [])
        .flatMap((block) => block.paragraphs)
        .map(({ lines }) => lines.map((line) => toLine(line, box)).filter(({ words }) => words.length > 0))
        .filter((lines) => lines.length > 0);
    },
    close: async () => void (await worker?.terminate()),
  };
}
