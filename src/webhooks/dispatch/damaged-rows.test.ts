import { describe, expect, test } from 'vitest';
import { startReceiver } from '../../../test/support/receiver.js';
import { databases, startTestApp } from '../../../test/support/test-app.js';

describe.each(databases)('a damaged row on %s', (database) => {
  test.each([
    ['credentials', "update endpoints set sealed_credentials = 'damaged' where name = 'bad'"],
    ['event', "delete from events where type = 'bad'"],
  ])('of %s fails its own delivery and holds up no other', async (_what, damage) => {
    const t = await startTestApp(database);
    const receiver = await startReceiver();
    const bad = await t.post('/v1/webhooks', { url: receiver.url, name: 'bad', events: ['bad'] });
    await t.post('/v1/webhooks', { url: receiver.url, events: ['good'] });
    const owner = { accountId: t.app.firstAccountId, livemode: true };
    await t.app.platform.database.write(owner.accountId, async (tx) => {
      await t.app.webhooks.publish(
        tx,
        owner,
        ['bad', 'good'].map((type) => ({ type, data: {} })),
      );
      await tx.script(damage);
    });
    await t.settle();
    expect(receiver.requests.map(({ json }) => json.type)).toEqual(['good']);
    expect((await t.get(`/v1/webhooks/${bad.id}/deliveries`)).data).toMatchObject([
      { status: 'retrying', error: expect.stringMatching(/could not make the request/) },
    ]);
  });
});
