import { describe, expect, it } from 'vitest';
import { databases, startTestApp } from '../../test/support/test-app.js';
import { HOUR } from '../platform/clock.js';

const preview = { tool: 'render', preview: true, options: { twig: '{{ total|shout }}', data: { total: 1 } } };

describe.each(databases)('a preview on %s', (database) => {
  it('is for a single test job, sends no event, is in no list, and is gone after an hour', async () => {
    const t = await startTestApp(database);
    const tester = await t.newCaller({ livemode: false });
    const refusal = { status: 422, body: { detail: expect.stringContaining('preview') } };
    expect(await t.call('POST', '/v1/jobs', preview)).toMatchObject(refusal);
    expect(await tester.call('POST', '/v1/jobs', { ...preview, save: true })).toMatchObject(refusal);
    expect(await tester.call('POST', '/v1/batches', { items: [preview] })).toMatchObject(refusal);

    const { id, error } = await tester.post('/v1/jobs?wait=60', preview);
    expect(error).toMatchObject({ part: 'template', line: 1 });
    expect((await tester.get('/v1/events')).data).toEqual([]);
    expect((await tester.get('/v1/jobs')).data).toEqual([]);

    await t.advance(HOUR);
    await t.sweep();
    expect((await tester.call('GET', `/v1/jobs/${id}`)).status).toBe(404);
  });
});
