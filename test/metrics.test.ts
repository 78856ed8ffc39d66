import { describe, expect, it, onTestFinished } from 'vitest';
import { formOf, pdfOf } from './support/jobs.js';
import { scrape } from './support/metrics.js';
import { startPostgres } from './support/postgres-server.mjs';
import { startReceiver } from './support/receiver.js';
import { databases, startTestApp } from './support/test-app.js';

const event = { type: 'order.paid', data: {} };

describe.each(databases)('metrics on %s', (database) => {
  it('count attempts by result, with how long they took and waited', async () => {
    const t = await startTestApp(database);
    const receiver = await startReceiver(({ path, response }) => {
      if (path === '/reset') return void response.destroy();
      return path === '/good' ? undefined : 500;
    });
    const endpoints = [];
    for (const path of ['/good', '/bad', '/reset'])
      endpoints.push(await t.post('/v1/webhooks', { url: receiver.url + path, retry_schedule: [60] }));
    await t.post('/v1/events', event);
    await receiver.received(3);
    await t.settle(1);
    t.clock.advance(2000);
    receiver.requests.find(({ path }) => path === '/good').response.end();
    await t.settle();
    expect(await scrape(t.app)).toMatchObject({
      paperhook_pending_deliveries: 2,
      paperhook_oldest_due_delivery_seconds: 0,
    });

    await t.advance(68_000);
    const metrics = await scrape(t.app);
    expect(metrics).toMatchObject({
      'paperhook_attempts_total{result="success"}': 1,
      'paperhook_attempts_total{result="error_status"}': 2,
      'paperhook_attempts_total{result="no_answer"}': 2,
      paperhook_attempt_duration_seconds_count: 5,
      paperhook_attempt_duration_seconds_sum: 2,
      paperhook_attempt_wait_seconds_sum: 20,
      paperhook_pending_deliveries: 0,
    });
    expect(Object.keys(metrics).join()).not.toMatch(/we_|acct_/);
  });

  it('time jobs by tool and result', async () => {
    const t = await startTestApp(database);
    const waiting = await t.post('/v1/jobs', { tool: 'merge', inputs: [{ upload: 'a.pdf' }, { upload: 'b.pdf' }] });
    await t.post('/v1/jobs', formOf({ tool: 'split' }, { 'good.pdf': pdfOf('One') }));
    await t.post('/v1/jobs', formOf({ tool: 'split' }, { 'bad.pdf': '%PDF-1.7' }));
    await t.settle();
    t.clock.advance(7000);
    await t.delete(`/v1/jobs/${waiting.id}`);
    expect(await scrape(t.app)).toMatchObject({
      'paperhook_job_duration_seconds_count{tool="split",result="succeeded",batch="false"}': 1,
      'paperhook_job_duration_seconds_count{tool="split",result="failed",batch="false"}': 1,
      'paperhook_job_duration_seconds_sum{tool="merge",result="cancelled",batch="false"}': 7,
      'paperhook_queue_depth{kind="job.run"}': 0,
    });
  });
});

describe('metrics', () => {
  it('need the admin key, and are off without one', async () => {
    const t = await startTestApp('sqlite');
    const off = await startTestApp('sqlite', { env: { PAPERHOOK_ADMIN_KEY: '' } });
    const answers = await Promise.all(
      [t.admin, t, t.withKey(null), off.admin].map(({ call }) => call('GET', '/metrics')),
    );
    expect(answers.map(({ status }) => status)).toEqual([200, 401, 401, 404]);
    expect(answers[0].headers.get('content-type')).toBe('text/plain; version=0.0.4; charset=utf-8');
    expect(answers[0].text).toContain('# TYPE paperhook_attempts_total counter\n');
  });

  it('show the work that no node is doing', async () => {
    const t = await startTestApp('postgres', { env: { PAPERHOOK_ROLE: 'api' } });
    await t.post('/v1/webhooks', { url: (await startReceiver()).url });
    await t.post('/v1/events/batch', { events: [event, event, event] });
    await t.post('/v1/jobs', { tool: 'render', options: { html: 'Waiting' } });
    t.clock.advance(42_000);
    expect(await scrape(t.app)).toMatchObject({
      paperhook_database_up: 1,
      paperhook_pending_deliveries: 3,
      paperhook_oldest_due_delivery_seconds: 42,
      'paperhook_queue_depth{kind="job.run"}': 1,
    });
  });

  it('are served by a node with no API, also while its database is away', async () => {
    const postgres = await startPostgres();
    onTestFinished(postgres.stop);
    const t = await startTestApp('postgres', {
      env: { PAPERHOOK_ROLE: 'deliver', PAPERHOOK_DATABASE_URL: postgres.url },
    });
    expect(await scrape(t.app)).toMatchObject({ paperhook_database_up: 1, paperhook_pending_deliveries: 0 });
    await postgres.crash();
    const metrics = await scrape(t.app);
    expect(metrics).toMatchObject({ paperhook_database_up: 0, 'paperhook_attempts_total{result="success"}': 0 });
    expect(metrics).not.toHaveProperty('paperhook_pending_deliveries');
  });
});
