import { z } from 'zod';
import { describeTool } from '../../descriptor.js';
import { filename } from '../../edit/options.js';

// AES-256 in PDF ignores the rest of a longer password.
export const fitsPdf = (password: string): boolean => Buffer.byteLength(password.normalize('NFKC')) <= 127;

const newPassword = z.string().min(1).refine(fitsPdf, { error: 'Use at most 127 bytes' });

const permission = z.enum(['print', 'copy', 'modify', 'annotate', 'fill_forms', 'assemble']);
export type Permission = z.output<typeof permission>;

const options = z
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
  .refine((options) => !options.permissions || !options.password || options.password !== options.owner_password, {
    path: ['owner_password'],
    error: 'Use one that differs from password, or the permissions would bind nobody',
  });

export type ProtectOptions = z.output<typeof options>;

export const protectTool = describeTool({
  summary: 'Encrypt a PDF with AES-256',
  example: 'a.pdf --password s3cret -o locked.pdf',
  options,
  reads: 'pdf',
  traits: () => ({ effect: 'encrypts' }),
  load: async () => (await import('./protect.js')).protect,
});
