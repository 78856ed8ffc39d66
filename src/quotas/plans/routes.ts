import { z } from 'zod';
import { LOCKS } from '../../platform/database/index.js';
import type { Api } from '../../platform/http/api.js';
import { createOnce } from '../../platform/http/create-once.js';
import { noContent, pageOf, pageQuery } from '../../platform/http/schemas.js';
import { operatorRoute, type QuotaContext } from '../context.js';
import { changePlanBody, createPlanBody, planSchema } from '../schemas.js';
import { findPlan, listPlans, presentPlan } from './find-plan.js';
import { changePlan, createPlan, deletePlan } from './save-plan.js';

export function planRoutes(api: Api, context: QuotaContext): void {
  const { database } = context;
  const params = z.object({ id: z.string().describe("The plan's id or name") });

  api.post(
    '/admin/v1/plans',
    operatorRoute('adminCreatePlan', 'Create a plan', { body: createPlanBody, response: { 201: planSchema } }),
    async (request, reply) => {
      const plan = await createOnce(context, request, (tx) => createPlan(context, tx, request.body), {
        lock: LOCKS.operator,
      });
      return reply.code(201).send(plan);
    },
  );

  api.get(
    '/admin/v1/plans',
    operatorRoute('adminListPlans', 'List plans, newest first', {
      querystring: pageQuery,
      response: { 200: pageOf(planSchema) },
    }),
    ({ query }) => listPlans(database, query),
  );

  api.get(
    '/admin/v1/plans/:id',
    operatorRoute('adminGetPlan', 'Read a plan', { params, response: { 200: planSchema } }),
    async (request) => presentPlan(await findPlan(database, request.params.id)),
  );

  api.patch(
    '/admin/v1/plans/:id',
    operatorRoute('adminUpdatePlan', 'Change a plan, for all its accounts at once', {
      params,
      body: changePlanBody,
      response: { 200: planSchema },
    }),
    (request) => database.write(LOCKS.operator, (tx) => changePlan(context, tx, request.params.id, request.body)),
  );

  api.delete(
    '/admin/v1/plans/:id',
    operatorRoute('adminDeletePlan', 'Delete a plan that no account is on', { params, response: { 204: noContent } }),
    async (request, reply) => {
      await database.write(LOCKS.operator, (tx) => deletePlan(tx, request.params.id));
      return reply.code(204).send(null);
    },
  );
}
