import { randomUUID } from 'node:crypto';
import { newId } from '../../src/platform/new-id.js';
import { apiCaller } from './api-caller.js';
import type { startTestApp } from './test-app.js';

type TestApp = Awaited<ReturnType<typeof startTestApp>>;

/** Every item of a paged list. */
export async function readAll(caller: Pick<TestApp, 'get'>, path: string, limit = 100) {
  const items = [];
  for (let cursor = ''; cursor !== null; ) {
    const page = await caller.get(`${path}?limit=${limit}${cursor && `&cursor=${cursor}`}`);
    items.push(...page.data);
    cursor = page.next_cursor;
  }
  return items;
}

/** A new account on a new plan. `charge` and `refund` move its credits as jobs do, without making any PDF. */
export async function newCustomer(t: TestApp, planFields: object) {
  const plan = await t.admin.post('/admin/v1/plans', { name: randomUUID(), ...planFields });
  const { id, api_key } = await t.admin.post('/admin/v1/accounts', { name: 'Customer', plan: plan.name });
  const caller = t.withKey(api_key);
  const path = `/admin/v1/accounts/${id}`;
  return {
    ...caller,
    id,
    key: api_key,
    plan,
    path,
    async charge(count = 1, { livemode = true, node = t } = {}) {
      const jobIds = Array.from({ length: count }, () => newId('job'));
      await node.app.platform.database.write(id, (tx) =>
        node.app.quotas.charge(tx, { accountId: id, livemode }, jobIds),
      );
      return jobIds;
    },
    refund: (jobIds: string[], { node = t } = {}) =>
      node.app.platform.database.write(id, (tx) =>
        node.app.quotas.refund(tx, { accountId: id, livemode: true }, jobIds),
      ),
    addPack: (credits: number) => t.admin.post(`${path}/packs`, { credits }),
    usage: () => caller.get('/v1/usage'),
    events: async () => (await caller.get('/v1/events?limit=100')).data.map(({ type, data }) => ({ type, data })),
  };
}

/** Signs in. The caller that it gives sends the cookie, and no key. */
export async function signIn(t: TestApp, body: object, signInHeaders: Record<string, string> = {}) {
  const { call } = apiCaller(() => t.app.url, null);
  const answer = await call('POST', '/v1/sessions', body, signInHeaders);
  const setCookie = answer.headers.get('set-cookie') ?? '';
  const cookie = setCookie.split(';')[0];
  return {
    answer,
    setCookie,
    cookie,
    call: (method: string, path: string, content?: unknown, headers: Record<string, string> = {}) =>
      call(method, path, content, { cookie, ...headers }),
  };
}
