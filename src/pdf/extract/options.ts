import { z } from 'zod';
import { pageRanges } from '../edit/options.js';

export const extractOptions = z.strictObject({
  kind: z
    .enum(['text', 'ocr', 'tables'])
    .describe('`text` gives a .txt, `ocr` a .txt and a searchable PDF, and `tables` a .json and a CSV for each table.'),
  pages: pageRanges.optional().describe('The pages to read, such as `1-3,7`. All by default.'),
});

export type ExtractOptions = z.infer<typeof extractOptions>;
