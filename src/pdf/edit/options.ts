import { z } from 'zod';
import { parsePageRanges } from './page-ranges.js';

const pageItem = z.union([z.int().min(1), z.string().max(2000)]);
export const pageRanges = z
  .union([pageItem, z.array(pageItem).max(10_000)])
  .refine((ranges) => parsePageRanges(ranges) !== undefined, {
    error: 'Name pages from 1, such as "1-3, 7, 10-", "last", "odd" or "even"',
  });
const pages = pageRanges.default('all').describe('Such as `"1-3, 7, 10-"`, `"last"`, `"odd"` or `[1, 4]`');
const filename = z.string().trim().min(1).max(200).optional().describe('The name of the output');
// AES-256 in PDF reads no more of a password than this.
const newPassword = z
  .string()
  .min(1)
  .refine((text) => Buffer.byteLength(text.normalize('NFKC')) <= 127, { error: 'Use at most 127 bytes' });

export const mergeOptions = z.strictObject({ filename });

export const splitOptions = z.strictObject({
  ranges: z
    .array(pageRanges)
    .min(1)
    .max(10_000)
    .optional()
    .describe('One output for each entry, such as `["1-3", "4"]`. By default one for each page'),
  attachments: z.boolean().default(false).describe("Whether every part gets the whole document's attachments"),
  filename: filename.describe('The name that the outputs start with'),
});

export const watermarkOptions = z.strictObject({
  text: z
    .string()
    .trim()
    .min(1)
    .max(500)
    .optional()
    .describe('In any script. Leave it out to use an image, given as the second input'),
  opacity: z.number().gt(0).max(1).default(0.3).describe('1 is opaque'),
  rotation: z
    .number()
    .min(-360)
    .max(360)
    .optional()
    .describe('Degrees anticlockwise. By default 45 for text and 0 for an image'),
  scale: z.number().min(0.01).max(1).default(0.7).describe("How much of the page's width or height it spans"),
  color: z
    .string()
    .regex(/^#([0-9a-fA-F]{3}){1,2}$/, { error: 'Use a hex colour, such as "#c00000"' })
    .default('#666666')
    .describe('The colour of the text'),
  pages,
  filename,
});

export const compressOptions = z.strictObject({
  level: z
    .enum(['lossless', 'balanced', 'small'])
    .default('balanced')
    .describe('`lossless` changes no pixel; `balanced` brings images to 150 dpi, and `small` to 100 dpi'),
  filename,
});

const permission = z.enum(['print', 'copy', 'modify', 'annotate', 'fill_forms', 'assemble']);
export type Permission = z.output<typeof permission>;

export const protectOptions = z
  .strictObject({
    password: newPassword.optional().describe('Needed to open the file'),
    owner_password: newPassword.optional().describe('Opens the file and lifts the limits of `permissions`'),
    permissions: z
      .array(permission)
      .optional()
      .describe('What a reader without the owner password may do. By default what the input allows'),
    filename,
  })
  .refine((options) => options.password !== undefined || (options.owner_password && options.permissions), {
    path: ['password'],
    error: 'Give a password, or owner_password with permissions for a file that anyone can open',
  })
  .refine((options) => !options.permissions || options.password !== options.owner_password, {
    path: ['owner_password'],
    error: 'Use one that differs from password, or the permissions would bind nobody',
  });

export const unlockOptions = z.strictObject({
  password: z.string().max(1000).optional().describe('The user or the owner password'),
  filename,
});

export const rotateOptions = z.strictObject({
  degrees: z
    .literal([90, 180, 270, -90, -180, -270])
    .default(90)
    .describe('Clockwise, from how the page is displayed now'),
  pages,
  filename,
});

export type MergeOptions = z.output<typeof mergeOptions>;
export type SplitOptions = z.output<typeof splitOptions>;
export type WatermarkOptions = z.output<typeof watermarkOptions>;
export type CompressOptions = z.output<typeof compressOptions>;
export type ProtectOptions = z.output<typeof protectOptions>;
export type UnlockOptions = z.output<typeof unlockOptions>;
export type RotateOptions = z.output<typeof rotateOptions>;
