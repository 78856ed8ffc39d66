import { z } from 'zod';
import { findPaper, papers, toPoints, toSides } from './lengths.js';

const formats = Object.keys(papers).join(', ');
const lengthAdvice = 'Give a length in mm, cm, in, pt or px, such as "20mm"';
const marginAdvice = `${lengthAdvice}; up to four as in CSS, such as "20mm 15mm"; or {top, right, bottom, left}`;
const waitAdvice = 'Give a CSS selector, such as "#chart svg", or up to 60000 milliseconds';

const length = z
  .union([z.string().max(40), z.number()], lengthAdvice)
  .refine((value) => toPoints(value) !== undefined, lengthAdvice)
  .optional();

const marginText = (where: string): z.ZodOptional<z.ZodString> =>
  z
    .string()
    .max(5 * 2 ** 20)
    .optional()
    .describe(
      `HTML for the ${where} of every page. Elements of class "pageNumber", "totalPages" and "title" are filled in.`,
    );

/** Parsing changes no value, so options can be stored as they came and parsed again. */
export const renderOptions = z.strictObject({
  filename: z.string().min(1).max(255).optional().describe('The name of the PDF.'),
  format: z
    .string()
    .refine((name) => findPaper(name) !== undefined, `Use one of ${formats}, or set any size with @page in the CSS`)
    .optional()
    .describe(`The paper, in any letter case: ${formats}. By default the CSS @page size, or else A4.`),
  landscape: z.boolean().optional().describe('Turns the paper on its side. By default the CSS @page size decides.'),
  margin: z
    .union(
      [z.string().max(160), z.number(), z.strictObject({ top: length, right: length, bottom: length, left: length })],
      marginAdvice,
    )
    .refine((margin) => typeof margin === 'object' || toSides(margin) !== undefined, marginAdvice)
    .optional()
    .describe(
      'One length ("20mm"), up to four as in CSS, or {top, right, bottom, left}. A bare number counts pixels. ' +
        'By default the CSS @page margin, or else 10 mm.',
    ),
  header: marginText('top'),
  footer: marginText('bottom'),
  wait_for: z
    .union([z.string().min(1).max(1000), z.int().min(0, waitAdvice).max(60_000, waitAdvice)], waitAdvice)
    .optional()
    .describe('After the page has loaded: a CSS selector to wait for, or a number of milliseconds.'),
  strict: z
    .boolean()
    .optional()
    .describe(
      'Fails the job, and does not just warn, when a name is not in the data, a resource does not load, or text falls ' +
        'off the page. On by default, except for a `url`.',
    ),
});

export type RenderOptions = z.infer<typeof renderOptions>;
export type RenderRequest = RenderOptions & ({ html: string; url?: undefined } | { url: string; html?: undefined });
