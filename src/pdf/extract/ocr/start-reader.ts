import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import Tesseract from 'tesseract.js';

/** Starts Tesseract in a thread, on the English model that is installed with it. The caller terminates it. */
export async function startReader(): Promise<Tesseract.Worker> {
  const models = dirname(createRequire(import.meta.url).resolve('@tesseract.js-data/eng'));
  const reader = await Tesseract.createWorker('eng', Tesseract.OEM.LSTM_ONLY, {
    langPath: join(models, '4.0.0_best_int'),
    cacheMethod: 'none',
    // The failed call rejects as well. Without a handler, the error is also thrown where nothing can catch it.
    errorHandler: () => {},
  });
  await reader.setParameters({ tessedit_pageseg_mode: Tesseract.PSM.AUTO, debug_file: '/dev/null' });
  return reader;
}
