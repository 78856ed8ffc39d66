import multipart from '@fastify/multipart';
import type { FastifyRequest } from 'fastify';
import fastify from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';
import type { z } from 'zod';
import { HOUR, SECOND } from '../../platform/clock.js';
import { ApiError } from '../../platform/errors.js';
import type { Api } from '../../platform/http/api.js';
import { parseInput, parseJson } from '../../platform/http/parse-input.js';
import { stringifyJson } from '../../platform/json-text.js';
import type { Platform } from '../../platform/platform.js';
import type { Settings } from '../settings.js';
import type { Capabilities } from '../wire-capabilities.js';
import { authorizer, confineTenant } from './authorize.js';
import { describeApi } from './describe-api.js';
import { healthRoutes } from './health-routes.js';
import { sendProblem } from './send-problem.js';
import { serveDashboard } from './serve-dashboard.js';

/** How long a stop waits for uploads and downloads. */
const STOP_GRACE = 20 * SECOND;

/**
 * Sets up what all routes share: authorization, reading bodies and answering errors. A node without the `api` role
 * serves only the routes that report on itself.
 */
export async function createServer(
  platform: Platform,
  settings: Settings,
  { routes, nodeRoutes, describeEvents }: Pick<Capabilities, 'routes' | 'nodeRoutes' | 'describeEvents'>,
): Promise<Api> {
  const { clock, log, limits, stopping } = platform;
  const api = fastify({
    // Long enough for the largest upload on a slow line.
    requestTimeout: HOUR,
    trustProxy: settings.trustProxy ?? false,
    return503OnClosing: false,
    routerOptions: { maxParamLength: 1000 },
    frameworkErrors: (error, request, reply) => sendProblem(log, error, request, reply),
  }).withTypeProvider<ZodTypeProvider>();

  api.setValidatorCompiler(({ schema }) => (value) => {
    try {
      return { value: parseInput(schema as z.ZodType, value ?? undefined) };
    } catch (error) {
      return { error: error as ApiError };
    }
  });
  api.setSerializerCompiler(() => stringifyJson);
  api.setErrorHandler((error, request, reply) => sendProblem(log, error, request, reply));
  api.setNotFoundHandler(({ method }) => {
    throw new ApiError(404, 'not_found', `There is no ${method} route at this path. The routes are listed at /docs.`);
  });
  readJsonBodies(api, limits.jsonDepth);
  await api.register(multipart);

  const authorize = authorizer(platform, settings.adminKey);
  api.decorateRequest('caller');
  api.decorateRequest('credential');
  api.addHook('onRequest', async (request, reply) => {
    reply.header('x-content-type-options', 'nosniff').header('cache-control', 'no-store');
    if (stopping.aborted)
      throw new ApiError(503, 'stopping', 'This server is stopping. Send it again shortly.', { retry_after: 1 });
    if (request.url.includes('%00')) throw new ApiError(422, 'invalid_request', 'The URL must not hold NUL.');
    await authorize(request);
  });
  api.addHook('preHandler', confineTenant);
  if (log.isLevelEnabled('debug')) {
    api.addHook('onResponse', async ({ method, routeOptions }, { statusCode, elapsedTime }) =>
      log.debug({ method, route: routeOptions.url, status: statusCode, ms: Math.round(elapsedTime) }, 'Answered'),
    );
  }
  api.addHook('preClose', async () => {
    // A connection that becomes idle after the stop began would otherwise delay it.
    const closing = setInterval(() => api.server.closeIdleConnections(), 20).unref();
    const cancelCutOff = clock.after(STOP_GRACE, () => api.server.closeAllConnections());
    api.server.once('close', () => {
      clearInterval(closing);
      cancelCutOff();
    });
  });

  const servesApi = settings.roles.includes('api');
  if (servesApi) await describeApi(api, describeEvents);
  healthRoutes(api, platform);
  nodeRoutes(api);
  if (servesApi) routes(api);
  if (servesApi) await serveDashboard(api, platform);
  return api;
}

const utf8 = new TextDecoder('utf-8', { fatal: true });
const FORM = 'application/x-www-form-urlencoded';

function readJsonBodies(api: Api, maxDepth: number): void {
  api.decorateRequest('bodyText', '');
  api.removeAllContentTypeParsers();
  api.addContentTypeParser(
    ['application/json', FORM],
    { parseAs: 'buffer' },
    async (request: FastifyRequest, bytes: Buffer) => {
      // `curl -d` labels JSON as a form. A page on another site could send a form too, but cannot add an API key.
      if (!request.headers.authorization && String(request.headers['content-type']).toLowerCase().includes(FORM)) {
        throw new ApiError(415, 'unsupported_media_type', 'Content-Type: send application/json.');
      }
      if (bytes.length === 0) return undefined;
      try {
        request.bodyText = utf8.decode(bytes);
      } catch {
        throw new ApiError(400, 'invalid_json', 'body: not valid UTF-8. Send JSON in that encoding.');
      }
      return parseJson('body', request.bodyText, maxDepth);
    },
  );
}
