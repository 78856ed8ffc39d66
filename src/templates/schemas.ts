import { z } from 'zod';
import { pageQuery, text, time } from '../platform/http/schemas.js';

const jsonObject = z.record(z.string(), z.unknown(), 'must be a JSON object');
/** Its size is checked apart, in bytes, since that limit is a setting and answers 413. */
const twig = text(Number.MAX_SAFE_INTEGER);

export const templateBody = z.strictObject({
  name: text(200).trim().min(1, 'must not be empty'),
  html: twig.min(1, 'must not be empty').describe('The document, in Twig'),
  header: twig.nullable().optional().describe('For the top of every page, in Twig'),
  footer: twig.nullable().optional().describe('For the bottom of every page, in Twig'),
  options: jsonObject.nullable().optional().describe('Defaults for the options of `render`, such as `format`'),
  sample_data: jsonObject.nullable().optional().describe('Data for previews. Kept exactly as it was sent'),
});

export const changeTemplateBody = templateBody.partial();

export const templateSummary = z
  .object({
    id: z.int(),
    object: z.literal('template'),
    name: z.string(),
    livemode: z.boolean(),
    created_at: time,
    updated_at: time,
  })
  .meta({ id: 'TemplateSummary' });

export const templateSchema = templateSummary
  .extend({
    html: z.string(),
    header: z.string().nullable(),
    footer: z.string().nullable(),
    options: jsonObject,
    sample_data: jsonObject.nullable(),
  })
  .meta({ id: 'Template' });

export const templateQuery = pageQuery.extend({
  cursor: z
    .string()
    .regex(/^\d{1,15}$/, 'must be the `next_cursor` of the page before')
    .optional(),
});

export type CreateTemplate = z.output<typeof templateBody>;
export type ChangeTemplate = z.output<typeof changeTemplateBody>;
export type TemplateSummary = z.output<typeof templateSummary>;
export type Template = z.output<typeof templateSchema>;
