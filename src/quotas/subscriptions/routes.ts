import { findAccount, listAccounts } from '../../accounts/index.js';
import { LOCKS } from '../../platform/database/index.js';
import type { Api } from '../../platform/http/api.js';
import { createOnce } from '../../platform/http/create-once.js';
import { idParams, pageOf, pageQuery, text, toPage } from '../../platform/http/schemas.js';
import { operatorRoute, type QuotaContext } from '../context.js';
import { changeAccountBody, createAccountBody, managedAccountSchema, managedAccountWithKey } from '../schemas.js';
import { accountPresenter, changeManagedAccount, createManagedAccount, presentAccount } from './manage-account.js';

export function subscriptionRoutes(api: Api, context: QuotaContext): void {
  const { database } = context;
  const one = { params: idParams, response: { 200: managedAccountSchema } };

  api.post(
    '/admin/v1/accounts',
    operatorRoute('adminCreateAccount', 'Create an account and its first key', {
      body: createAccountBody,
      response: { 201: managedAccountWithKey },
    }),
    async (request, reply) => {
      const account = await createOnce(
        context,
        request,
        (tx) => createManagedAccount(context, tx, request.body, request),
        {
          lock: LOCKS.operator,
        },
      );
      return reply.code(201).send(account);
    },
  );

  api.get(
    '/admin/v1/accounts',
    operatorRoute('adminListAccounts', 'List accounts, newest first', {
      querystring: pageQuery.extend({
        q: text(254).trim().optional().describe('An id, or part of a name or mail address, in any letter case'),
      }),
      response: { 200: pageOf(managedAccountSchema) },
    }),
    async ({ query }) => {
      const rows = await listAccounts(database, query);
      return toPage(rows, query.limit, ({ id }) => id, await accountPresenter(database, rows));
    },
  );

  api.get('/admin/v1/accounts/:id', operatorRoute('adminGetAccount', 'Read an account', one), async ({ params }) =>
    presentAccount(database, await findAccount(database, params.id)),
  );

  api.patch(
    '/admin/v1/accounts/:id',
    operatorRoute('adminUpdateAccount', 'Change an account, its plan, or whether it is past due', {
      ...one,
      body: changeAccountBody,
    }),
    ({ params, body }) => database.write(LOCKS.operator, (tx) => changeManagedAccount(context, tx, params.id, body)),
  );
}
