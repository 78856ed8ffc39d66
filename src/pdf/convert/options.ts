import { z } from 'zod';
import { pageRanges } from '../edit/options.js';

const optionsWithoutEffect = {
  pdf: ['dpi', 'quality', 'pages'],
  png: ['quality', 'filename'],
  jpeg: ['filename'],
} as const;

export const strictOption = z
  .boolean()
  .optional()
  .describe(
    'Fails the job, and does not just warn, when the result would lack something: a picture that does not load, text ' +
      'that falls off the page, a value in a workbook, a page that cannot be read or drawn at full size. On by default.',
  );

export const convertOptions = z
  .strictObject({
    to: z
      .enum(['pdf', 'png', 'jpeg'])
      .describe('`pdf` joins the inputs into one PDF, in order. `png` and `jpeg` make an image of each page.'),
    dpi: z.int().min(10).max(1200).optional().describe('For `png` and `jpeg`: pixels to an inch, 150 by default.'),
    quality: z.int().min(1).max(100).optional().describe('For `jpeg`: its quality, 85 by default.'),
    pages: pageRanges.optional().describe('For `png` and `jpeg`: the pages to draw, such as `1-3,7`. All by default.'),
    filename: z.string().trim().min(1).max(200).optional().describe('For `pdf`: the name of the output.'),
    format: z
      .enum(['A3', 'A4', 'A5', 'Letter', 'Legal'])
      .optional()
      .describe('The paper for images, Markdown and plain text. By default an image sets its own, and text is on A4.'),
    strict: strictOption,
  })
  .superRefine((options, context) => {
    for (const option of optionsWithoutEffect[options.to]) {
      if (options[option] === undefined) continue;
      context.addIssue({
        code: 'custom',
        path: [option],
        message: `does not apply when converting to ${options.to}. Leave it out`,
      });
    }
  });

export type ConvertOptions = z.infer<typeof convertOptions>;
/** What decides how another kind of file becomes a PDF. */
export type ToPdfOptions = Pick<ConvertOptions, 'format' | 'strict'>;
