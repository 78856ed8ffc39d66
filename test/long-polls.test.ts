import { request } from 'node:http';
import { expect, test, vi } from 'vitest';
import { API_KEY } from './support/installation.js';
import { startTestApp } from './support/test-app.js';

/** It waits for its upload, so it never ends. */
const JOB = { tool: 'compress', inputs: [{ upload: 'a.pdf' }] };

test.each([
  ['the feed', () => ['GET', '/v1/events?wait=60']],
  ['a job', async (app) => ['GET', `/v1/jobs/${(await app.post('/v1/jobs', JOB)).id}?wait=60`]],
  ['a new job', () => ['POST', '/v1/jobs?wait=60', JSON.stringify(JOB)]],
])('a long poll for %s ends when its client leaves, though the clock stands still', async (_name, prepare) => {
  const app = await startTestApp('sqlite');
  const [method, path, body] = await prepare(app);
  const { signals } = app.app.platform.database;
  const listen = signals.on.bind(signals);
  const polls = { begun: 0, ended: 0 };
  signals.on = (topic, listener) => {
    const stop = listen(topic, listener);
    polls.begun += 1;
    return () => {
      polls.ended += 1;
      stop();
    };
  };

  const headers = { authorization: `Bearer ${API_KEY}`, 'content-type': 'application/json' };
  const poll = request(app.app.url + path, { method, headers }).on('error', () => {});
  poll.end(body);
  await vi.waitUntil(() => polls.begun, 60_000);
  await app.get('/readyz');
  expect(polls).toEqual({ begun: 1, ended: 0 });
  poll.destroy();
  await vi.waitUntil(() => polls.ended, 60_000);
});
