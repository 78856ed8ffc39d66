import { z } from 'zod';
import { SLUG, SLUG_RULE } from '../../templates/file-names.js';

const fileName = z.string().nullable().optional();

export const settingsSchema = z.strictObject({
  slug: z.string().regex(SLUG, SLUG_RULE).optional(),
  name: z.string().optional(),
  options: z.record(z.string(), z.unknown()).optional(),
  html: fileName,
  header: fileName,
  footer: fileName,
  sample_data: fileName,
});
