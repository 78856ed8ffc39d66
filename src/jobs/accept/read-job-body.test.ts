import { expect, test } from 'vitest';
import { download, formOf, pdfOf } from '../../../test/support/jobs.js';
import { pdfText } from '../../../test/support/pdf-judges.js';
import { startTestApp } from '../../../test/support/test-app.js';

test('a template gets long integers and the order of keys as they were sent, in every kind of call', async () => {
  const t = await startTestApp('sqlite');
  const html = '{{ id }} {{ years|keys|join(" ") }} {{ lines[1].price * 2 }}';
  const { id } = await t.post('/v1/templates', { name: 'a', html });
  const data = '{ "id": 9007199254740993, "years": {"2025": null, "2024": "]"}, "lines": [[], {"price": 1.10}] }';
  const source = `{"template_id": ${id}, "data": ${data}}`;
  const render = `{"tool": "render", "options": ${source}}`;
  const form = formOf({ tool: 'merge' }, {});
  form.set('inputs', `[${source}]`);
  const jobs = [];
  for (const body of [render, `{"tool": "merge", "inputs": [${source}]}`, form]) {
    jobs.push(await t.post('/v1/jobs?wait=60', body));
  }
  const batch = await t.post('/v1/batches', `{"items": [{"tool": "render", "options": {"html": "a"}}, ${render}]}`);
  await t.get(`/v1/batches/${batch.id}?wait=60`);
  jobs.push((await t.get(`/v1/batches/${batch.id}/items`)).data[1]);
  for (const job of jobs) expect(pdfText(await download(job.outputs[0])).trim()).toBe('9007199254740993 2025 2024 2.2');
});

test('no refusal or failure quotes half of an emoji', async () => {
  const t = await startTestApp('sqlite');
  const { body } = await t.call('POST', '/v1/jobs', '😀');
  expect(body).toMatchObject({ code: 'invalid_json', detail: expect.not.stringMatching(/\p{Surrogate}/u) });
  const options = { twig: '{{ a * 2 }}', data: { a: `x${'😀'.repeat(30)}` } };
  const { error } = await t.post('/v1/jobs?wait=60', { tool: 'render', options });
  expect(error).toMatchObject({ code: 'template_error', message: expect.not.stringMatching(/\p{Surrogate}/u) });
});

test('an option that does not apply to a conversion is refused before any job is made', async () => {
  const t = await startTestApp('sqlite');
  const form = formOf({ tool: 'convert', options: { to: 'pdf', dpi: 90 } }, { 'a.pdf': pdfOf('A') });
  const { body } = await t.call('POST', '/v1/jobs', form);
  expect(body).toMatchObject({ status: 422, detail: expect.stringContaining('options.dpi: does not apply') });
  expect((await t.get('/v1/jobs')).data).toEqual([]);
});
