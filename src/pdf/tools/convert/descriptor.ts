import { z } from 'zod';
import { describeTool } from '../../descriptor.js';
import { pageRanges, strictOption } from '../../edit/options.js';
import { officeOptions } from './office-options.js';

/** The papers that CSS has a name for, since text is laid out with `@page`. */
const formats = ['A3', 'A4', 'A5', 'Letter', 'Legal'] as const;
export type Paper = (typeof formats)[number];

const optionsWithoutEffect = {
  pdf: ['dpi', 'quality'],
  png: ['quality', 'filename', 'join', 'landscape', 'office', 'keep_office_password'],
  jpeg: ['filename', 'join', 'landscape', 'office', 'keep_office_password'],
} as const;

const convertOptions = z
  .strictObject({
    to: z
      .enum(['pdf', 'png', 'jpeg'])
      .describe('`pdf` joins the inputs into one PDF, in order. `png` and `jpeg` make an image of each page.'),
    dpi: z.int().min(10).max(1200).optional().describe('For `png` and `jpeg`: pixels to an inch, 150 by default.'),
    quality: z.int().min(1).max(100).optional().describe('For `jpeg`: its quality, 85 by default.'),
    pages: pageRanges.optional().describe('The pages to take from each input, such as `1-3,7`. All by default.'),
    filename: z
      .string()
      .trim()
      .min(1)
      .max(200)
      .optional()
      .describe('For `pdf`: the name of the output. `{file}` stands for the whole name of the first input.'),
    join: z.boolean().optional().describe('For `pdf`: whether the inputs make one PDF, as by default, or one each.'),
    format: z
      .enum(formats)
      .optional()
      .describe('The paper for images, Markdown and plain text. By default an image sets its own, and text is on A4.'),
    landscape: z
      .boolean()
      .optional()
      .describe('For `pdf`: lays out text documents and sheets on paper that is turned sideways.'),
    office: officeOptions.optional().describe('For `pdf`: how LibreOffice writes the PDF of an Office file.'),
    keep_office_password: z
      .boolean()
      .optional()
      .describe('For `pdf`: encrypts the PDF of an encrypted Office file with the same password. On by default.'),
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
export type ToPdfOptions = Pick<ConvertOptions, 'format' | 'strict' | 'landscape' | 'office' | 'keep_office_password'>;

export const convertTool = describeTool({
  summary: 'Make a PDF of images, Markdown, HTML or Office files, or images of a PDF',
  example: 'a.pdf --to png -o pages/',
  options: convertOptions,
  reads: 'any',
  traits: ({ to, join = true }) => ({ together: join, makes: to === 'pdf' ? 'pdf' : 'images' }),
  commandDefaults: (path) => ({ to: /\.png$/i.test(path) ? 'png' : /\.jpe?g$/i.test(path) ? 'jpeg' : 'pdf' }),
  load: async () => (await import('./convert.js')).convert,
});
