// The options that a template cannot store: credentials, since its options are not encrypted, and `image`, which
// decides on arrival what steps may follow.
import { z } from 'zod';
import type { Problem } from '../descriptor.js';
import { listCookies } from './page/credentials.js';

const token = /^[\w!#$%&'*+.^`|~-]{1,200}$/;
/** The server's own connection sets these. */
export const transportHeaders =
  /^(host|connection|keep-alive|upgrade|expect|te|transfer-encoding|content-length|accept-encoding)$/i;

const headerValue = z
  .string()
  .max(8192)
  .regex(/^[\t\x20-\x7e\xa0-\xff]*$/, 'Give one line of Latin-1 text. Percent-encode other characters');
const cookieName = z.string().regex(token, "A cookie's name has only letters, digits and marks such as - and _");
const cookieValue = z
  .string()
  .max(3800)
  .regex(/^[ -:<-~]*$/, "A cookie's value is ASCII without a semicolon. Percent-encode other characters");
const cookie = z.strictObject({
  name: cookieName,
  value: cookieValue,
  domain: z.string().max(255).optional().describe('Must cover the `url`. The cookie still goes to that origin alone'),
  path: z
    .string()
    .max(1000)
    .regex(/^\/[!-:<-~]*$/, 'Give a path such as "/"')
    .optional(),
  http_only: z.boolean().optional(),
});

const pixels = z.number().min(0).max(1_000_000);
const image = z.strictObject({
  type: z.enum(['png', 'jpeg', 'webp']).optional().describe('By default `png`'),
  full_page: z.boolean().optional().describe('The whole page, as by default, or only what the window shows'),
  clip: z
    .strictObject({ x: pixels, y: pixels, width: pixels.min(1), height: pixels.min(1) })
    .optional()
    .describe('Only this part of the page, in CSS pixels'),
  selector: z.string().min(1).max(1000).optional().describe('Only the first element that matches'),
  scale: z.number().min(0.1).max(4).optional().describe('Pixels of the image to a CSS pixel. By default 1'),
  quality: z.int().min(0).max(100).optional().describe('For `jpeg` and `webp`. By default 85'),
  transparent: z.boolean().optional().describe('For `png` and `webp`: no white behind a page without a background'),
});

export const jobOptions = z.strictObject({
  headers: z
    .record(z.string(), headerValue)
    .superRefine((headers, context) => {
      const names = Object.keys(headers);
      if (names.length > 50) return context.addIssue({ code: 'custom', message: 'Give 50 at most' });
      for (const name of names.filter((name) => !token.test(name) || transportHeaders.test(name))) {
        context.addIssue({ code: 'custom', message: `"${name.slice(0, 100)}" is no header that a job can set` });
      }
    })
    .optional()
    .describe("For a `url`: HTTP headers by name, sent to that address's own origin only."),
  cookies: z
    .union(
      [z.array(cookie).max(100), z.record(cookieName, cookieValue).refine((all) => Object.keys(all).length <= 100)],
      'Give up to 100 as [{"name": "session", "value": "abc"}] or {"session": "abc"}, in ASCII without a semicolon',
    )
    .optional()
    .describe("For a `url`: cookies, sent to that address's own origin only."),
  image: image.optional().describe('Makes a screenshot in place of a PDF. `width` and `height` are its window.'),
});

export type JobOptions = z.infer<typeof jobOptions>;
export type ImageOptions = z.infer<typeof image>;
export type Cookie = z.infer<typeof cookie>;

const paperOptions =
  'format landscape margin scale header footer pages single_page outline tagged background prefer_css_size prefer_css_margin';

function findImageProblem(image: ImageOptions, options: Record<string, unknown>): Problem | undefined {
  const refuse = (name: string, reason: string): Problem => ({
    field: `options.${name}`,
    message: `${reason}. Leave it out.`,
  });
  const forPaper = paperOptions.split(' ').find((name) => options[name] !== undefined);
  if (forPaper) return refuse(forPaper, 'applies to a PDF, not to an image');
  const { type = 'png', quality, transparent, clip, selector } = image;
  if (type === 'png' && quality !== undefined) return refuse('image.quality', 'applies to jpeg and webp');
  if (type === 'jpeg' && transparent) return refuse('image.transparent', 'applies to png and webp');
  return clip && selector ? refuse('image.clip', 'does not go with selector') : undefined;
}

/** Refuses what would have no effect. */
export function findOptionProblem(options: JobOptions & { url?: string | undefined }): Problem | undefined {
  const forUrl = (['headers', 'cookies'] as const).find((name) => options[name] !== undefined);
  if (forUrl && options.url === undefined) return { field: `options.${forUrl}`, message: 'goes only with url.' };
  const host = `.${URL.parse(options.url ?? '')?.hostname}`;
  const stray = listCookies(options).find(
    ({ domain }) => domain && !host.endsWith(domain.toLowerCase().replace(/^\.?/, '.')),
  );
  if (stray) {
    return { field: 'options.cookies', message: `"${stray.name}" is for another site than the url. Leave it out.` };
  }
  return options.image && findImageProblem(options.image, options);
}
