import type { FastifyRequest } from 'fastify';
import ipaddr from 'ipaddr.js';
import { z } from 'zod';
import { fileContent, sendFile } from '../../documents/index.js';
import { ApiError } from '../../platform/api-error.js';
import type { Api } from '../../platform/http/api.js';
import type { Context } from '../context.js';
import { currentRequest } from '../end-request.js';
import { reasonBody, type SignerView, signBody, signerFile, signerView } from '../schemas.js';
import { downloadOf, loadPageSizes } from '../stored-request.js';
import { decline, recordView, sign, type Visit, type Visitor, visitOf } from './answer-request.js';
import { offeredFiles, presentView } from './present-view.js';
import { previewDocument } from './preview-document.js';
import { findTokenHolder } from './tokens.js';

const config = { access: 'public' } as const;
const params = z.object({ token: z.string() });
const common = { tags: ['Signing'], params };
const answersView = { ...common, response: { 200: signerView } };

/** About 190 dpi on A4, which keeps small print sharp when it is enlarged. */
const PAGE_PIXELS = 1600;

type Call = FastifyRequest<{ Params: { token: string } }>;

/** The token is the whole permission. */
export function signerRoutes(api: Api, context: Context): void {
  const { database, files } = context;

  const visitorOf = async ({ params, ip, headers }: Call): Promise<Visitor> => {
    const holder = await findTokenHolder(database, params.token);
    if (!holder) throw new ApiError(404, 'not_found', 'This link is not valid. Use it exactly as it was sent.');
    const address = ipaddr.isValid(ip) ? ipaddr.process(ip).toString() : null;
    return { ...holder, address, userAgent: headers['user-agent']?.slice(0, 300) ?? null };
  };
  const visit = async (visitor: Visitor): Promise<Visit> =>
    visitOf(context, await currentRequest(context, visitor.requestId), visitor);
  const viewAfter = async (call: Call, act?: (visitor: Visitor) => Promise<void>): Promise<SignerView> => {
    const visitor = await visitorOf(call);
    await act?.(visitor);
    return presentView(context, await visit(visitor));
  };

  api.get('/v1/sign/:token', { config, schema: { ...answersView, summary: 'Read a request as its signer' } }, (call) =>
    viewAfter(call),
  );
  api.post(
    '/v1/sign/:token/view',
    { config, schema: { ...answersView, summary: 'Record that the signer has opened it' } },
    (call) => viewAfter(call, (visitor) => recordView(context, visitor)),
  );
  api.post('/v1/sign/:token/sign', { config, schema: { ...answersView, summary: 'Sign', body: signBody } }, (call) =>
    viewAfter(call, (visitor) => sign(context, visitor, call.body)),
  );
  api.post(
    '/v1/sign/:token/decline',
    { config, schema: { ...answersView, summary: 'Decline', body: reasonBody } },
    (call) => viewAfter(call, (visitor) => decline(context, visitor, call.body.reason)),
  );

  api.get(
    '/v1/sign/:token/pages/:page',
    {
      config,
      schema: {
        ...common,
        summary: 'A page as a JPEG',
        params: params.extend({ page: z.coerce.number().int() }),
        response: { 200: fileContent },
      },
    },
    async (call, reply) => {
      const { page } = call.params;
      const current = await visit(await visitorOf(call));
      const pages = await loadPageSizes(database, current.request.id);
      if (!pages[page - 1]) throw new ApiError(404, 'not_found', `The document has pages 1 to ${pages.length}.`);
      const options = { page, width: PAGE_PIXELS, format: 'jpeg' };
      const bytes = await previewDocument(context, current, reply, { tool: 'page_image', options });
      return sendFile(files, reply, { name: `page-${page}.jpg`, contentType: 'image/jpeg', bytes });
    },
  );

  api.get(
    '/v1/sign/:token/text',
    {
      config,
      schema: {
        ...common,
        summary: 'The text of each page',
        response: { 200: z.object({ pages: z.array(z.string()) }) },
      },
    },
    async (call, reply) => {
      const current = await visit(await visitorOf(call));
      const text = await previewDocument(context, current, reply, { tool: 'extract', options: { kind: 'text' } });
      return { pages: text.toString().replace(/\f$/, '').split('\f') };
    },
  );

  api.route({
    method: ['GET', 'HEAD'],
    url: '/v1/sign/:token/files/:file',
    config,
    schema: {
      ...common,
      summary: 'Download the document or the finished copy',
      params: params.extend({ file: signerFile }),
      response: { 200: fileContent },
    },
    async handler(call, reply) {
      const { file } = call.params;
      const current = await visit(await visitorOf(call));
      const download = offeredFiles(current).includes(file) && downloadOf(current.request, file);
      if (!download)
        throw new ApiError(404, 'not_found', 'This link does not give that file now. Ask the sender for it.');
      return sendFile(files, reply, download);
    },
  });
}
