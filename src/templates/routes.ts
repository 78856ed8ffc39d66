import type { FastifyRequest } from 'fastify';
import { notFound } from '../platform/api-error.js';
import type { Api } from '../platform/http/api.js';
import { createOnce } from '../platform/http/create-once.js';
import { idParams, noContent, pageOf } from '../platform/http/schemas.js';
import { checkTemplate, type TemplateColumns, type TemplateContext } from './check-template.js';
import { findTemplateRow, listTemplates, presentTemplate } from './find-template.js';
import { changeTemplate, createTemplate, deleteTemplate, emptyColumns } from './save-template.js';
import {
  type ChangeTemplate,
  changeTemplateBody,
  type Template,
  templateBody,
  templateQuery,
  templateSchema,
  templateSummary,
} from './schemas.js';

const tags = ['Templates'];
/** Room for a header and sample data beside the largest template, and for JSON's escapes. */
const BODY_SIZE_FACTOR = 3;
const MIN_BODY_BYTES = 2 ** 20;

function idOf({ id }: { id: string }): number {
  if (!/^\d{1,15}$/.test(id)) throw notFound('template', id);
  return Number(id);
}

export function templateRoutes(api: Api, context: TemplateContext): void {
  const { database, clock, limits } = context;
  const bodyLimit = Math.max(limits.htmlBytes * BODY_SIZE_FACTOR, MIN_BODY_BYTES);
  const one = { tags, params: idParams };
  const response = { 200: templateSchema };

  const change = async (
    request: FastifyRequest<{ Params: { id: string }; Body: ChangeTemplate }>,
    defaults: Partial<TemplateColumns>,
  ): Promise<Template> => {
    const { caller, params } = request;
    const id = idOf(params);
    const changes = { ...defaults, ...(await checkTemplate(context, request)), updated_at: clock.now() };
    return database.write(caller.accountId, (tx) => changeTemplate(tx, caller, id, changes));
  };

  api.post(
    '/v1/templates',
    {
      bodyLimit,
      schema: { tags, summary: 'Create a template', body: templateBody, response: { 201: templateSchema } },
    },
    async (request, reply) => {
      const { name, html } = request.body;
      const columns = { ...emptyColumns, name, html, ...(await checkTemplate(context, request)) };
      const template = await createOnce(context, request, (tx) =>
        createTemplate(tx, request.caller, columns, clock.now()),
      );
      return reply.code(201).send(template);
    },
  );

  api.get(
    '/v1/templates',
    {
      schema: {
        tags,
        summary: 'List templates, newest first, without their contents',
        querystring: templateQuery,
        response: { 200: pageOf(templateSummary) },
      },
    },
    ({ caller, query }) => listTemplates(database, caller, query),
  );

  api.get(
    '/v1/templates/:id',
    { schema: { ...one, summary: 'Read a template', response } },
    async ({ caller, params }) => {
      const row = await findTemplateRow(database, caller, idOf(params));
      if (!row) throw notFound('template', params.id);
      return presentTemplate(row);
    },
  );

  api.patch(
    '/v1/templates/:id',
    { bodyLimit, schema: { ...one, summary: 'Change some fields of a template', body: changeTemplateBody, response } },
    (request) => change(request, {}),
  );

  api.put(
    '/v1/templates/:id',
    { bodyLimit, schema: { ...one, summary: 'Replace a template, keeping its id', body: templateBody, response } },
    (request) => change(request, emptyColumns),
  );

  api.delete(
    '/v1/templates/:id',
    { schema: { ...one, summary: 'Delete a template', response: { 204: noContent } } },
    async ({ caller, params }, reply) => {
      await database.write(caller.accountId, (tx) => deleteTemplate(tx, caller, idOf(params)));
      return reply.code(204).send(null);
    },
  );
}
