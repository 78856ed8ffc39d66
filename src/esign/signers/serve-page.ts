import { readFile } from 'node:fs/promises';
import serveStatic from '@fastify/static';
import { builtFile } from '../../platform/built-file.js';
import type { Api } from '../../platform/http/api.js';
import type { Platform } from '../../platform/platform.js';
import { findTokenHolder } from './tokens.js';

const HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'referrer-policy': 'no-referrer',
  'x-robots-tag': 'noindex, nofollow',
};

/** The same page for every link. Fetching it changes nothing: its script reports the view. */
export function servePage(api: Api, { database }: Platform): void {
  void api.register(async (pages) => {
    pages.addHook('onRoute', (route) => {
      route.config = { ...route.config, access: 'public' };
    });
    await pages.register(serveStatic, {
      root: builtFile('web/sign/assets'),
      prefix: '/sign/assets/',
      decorateReply: false,
      index: false,
      // Their names change with their content.
      immutable: true,
      maxAge: '365d',
    });
    pages.get<{ Params: { token: string } }>('/sign/:token', { schema: { hide: true } }, async ({ params }, reply) => {
      const known = await findTokenHolder(database, params.token);
      const html = await readFile(builtFile('web/sign/index.html'));
      return reply
        .code(known ? 200 : 404)
        .headers(HEADERS)
        .type('text/html; charset=utf-8')
        .send(html);
    });
  });
}
