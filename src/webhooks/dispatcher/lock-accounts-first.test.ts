import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { startReceiver } from '../../../test/support/receiver.js';
import { startTestApp } from '../../../test/support/test-app.js';

test('on PostgreSQL a turn that waits for an account, to switch its endpoint off, leaves that endpoint free', async () => {
  const t = await startTestApp('postgres');
  const receiver = await startReceiver(() => undefined);
  const { id } = await t.post('/v1/webhooks', { url: receiver.url });
  await t.post('/v1/events', { type: 'order.paid', data: {} });
  const [{ response }] = await receiver.received(1);
  // The locks of a PATCH, in its order.
  await t.app.platform.database.write(t.app.firstAccountId, async ({ db }) => {
    response.writeHead(410).end();
    const blocked = sql`select 1 from pg_locks where not granted and pg_backend_pid() = any(pg_blocking_pids(pid))`;
    while ((await blocked.execute(db)).rows.length === 0);
    await db.selectFrom('endpoints').select('id').forUpdate().noWait().execute();
  });
  await t.settle();
  expect(await t.get(`/v1/webhooks/${id}`)).toMatchObject({ status: 'disabled', disabled_reason: 'gone' });
});
