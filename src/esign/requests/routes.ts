import type { Api } from '../../platform/http/api.js';
import { idParams, pageOf } from '../../platform/http/schemas.js';
import type { Context } from '../context.js';
import { closeRequest, currentRequest, requireOpen } from '../end-request.js';
import { presentRequest } from '../present-request.js';
import { createBody, listQuery, reasonBody, signatureRequest } from '../schemas.js';
import { loadRequest } from '../stored-request.js';
import { createRequest } from './create-request.js';
import { listRequests, requireOwnRequest } from './find-request.js';

const tags = ['Signature requests'];

export function requestRoutes(api: Api, context: Context): void {
  const { database, clock } = context;
  const one = { tags, params: idParams, response: { 200: signatureRequest } };

  api.post(
    '/v1/signature_requests',
    {
      schema: { tags, summary: 'Send a document to be signed', body: createBody, response: { 201: signatureRequest } },
    },
    async (request, reply) => reply.code(201).send(await createRequest(context, request, request.body)),
  );

  api.get(
    '/v1/signature_requests',
    {
      schema: {
        tags,
        summary: 'List signature requests, newest first',
        querystring: listQuery,
        response: { 200: pageOf(signatureRequest) },
      },
    },
    ({ caller, query }) => listRequests(context, caller, query),
  );

  api.get(
    '/v1/signature_requests/:id',
    { schema: { ...one, summary: 'Read a signature request' } },
    async ({ caller, params }) => {
      await requireOwnRequest(database, caller, params.id);
      return presentRequest(context, database, await currentRequest(context, params.id));
    },
  );

  api.post(
    '/v1/signature_requests/:id/void',
    { schema: { ...one, summary: 'Withdraw a request that not everyone has signed', body: reasonBody } },
    ({ caller, params, body }) =>
      database.write(caller.accountId, async (tx) => {
        await requireOwnRequest(tx, caller, params.id);
        const request = await loadRequest(tx, params.id);
        const now = clock.now();
        requireOpen(request, now);
        await closeRequest(context, tx, request, { status: 'voided', reason: body.reason, finished_at: now });
        return presentRequest(context, tx, request);
      }),
  );
}
