import { z } from 'zod';
import { parsePageRanges } from '../edit/page-ranges.js';

const pageItem = z.union([z.int().min(1), z.string().max(2000)]);
export const pagesOption = z
  .union([pageItem, z.array(pageItem).max(10_000)])
  .refine((pages) => parsePageRanges(pages) !== undefined, { error: 'Name pages from 1, such as "1-3, 7" or "last"' })
  .optional();

export const convertOptions = z.strictObject({
  to: z
    .enum(['pdf', 'png', 'jpeg'])
    .describe('`pdf` joins the inputs into one PDF, in order. `png` and `jpeg` make an image of each page.'),
  dpi: z.int().min(10).max(1200).optional().describe('For `png` and `jpeg`: pixels to an inch, 150 by default.'),
  quality: z.int().min(1).max(100).optional().describe('For `jpeg`: its quality, 85 by default.'),
  pages: pagesOption.describe('For `png` and `jpeg`: the pages to draw, such as `1-3,7`. All by default.'),
  filename: z.string().trim().min(1).max(200).optional().describe('For `pdf`: the name of the output.'),
  format: z
    .enum(['A3', 'A4', 'A5', 'Letter', 'Legal'])
    .optional()
    .describe('The paper for images, Markdown and plain text. By default an image sets its own, and text is on A4.'),
});

export type ConvertOptions = z.infer<typeof convertOptions>;
