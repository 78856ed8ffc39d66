import { z } from 'zod';
import { readFact } from '../../platform/database/index.js';
import type { Api } from '../../platform/http/api.js';
import type { Platform } from '../../platform/platform.js';

export function healthRoutes(api: Api, { database }: Platform): void {
  const config = { access: 'public' } as const;
  const shared = { tags: ['Health'], response: { 200: z.object({ status: z.literal('ok') }) } };
  const ok = { status: 'ok' } as const;

  api.get('/healthz', { config, schema: { ...shared, summary: 'Whether the process answers' } }, async () => ok);

  api.get(
    '/readyz',
    { config, schema: { ...shared, summary: 'Whether it reaches its database, and is not stopping' } },
    async () => {
      await readFact(database, 'schema_version');
      return ok;
    },
  );
}
