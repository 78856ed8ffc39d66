import swagger from '@fastify/swagger';
import { jsonSchemaTransform, jsonSchemaTransformObject } from 'fastify-type-provider-zod';
import type { Api } from '../../platform/http/api.js';
import { problem } from '../../platform/http/schemas.js';

/** Serves the OpenAPI document of every route that is declared after this. */
export async function describeApi(api: Api): Promise<void> {
  await api.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'Paperhook', version: '1', description: 'A PDF service whose results arrive as webhooks.' },
      components: {
        securitySchemes: {
          account: { type: 'http', scheme: 'bearer', description: 'An API key' },
          admin: { type: 'http', scheme: 'bearer', description: 'PAPERHOOK_ADMIN_KEY' },
        },
      },
    },
    transform(document) {
      const access = document.route.config?.access ?? 'account';
      const security = access === 'public' ? [] : [{ [access]: [] }];
      const errors = { description: 'An error', content: { 'application/problem+json': { schema: problem } } };
      const response = { ...(document.schema?.response as object), default: errors };
      return jsonSchemaTransform({ ...document, schema: { ...document.schema, security, response } });
    },
    transformObject: jsonSchemaTransformObject,
  });
  api.get('/openapi.json', { config: { access: 'public' }, schema: { hide: true } }, async () => api.swagger());
}
