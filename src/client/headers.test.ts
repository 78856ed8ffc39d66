import { expect, test, vi } from 'vitest';
import { Paperhook } from './paperhook.js';

function call(options, callOptions = {}, path = '/v1/events') {
  const fetch = vi.fn(async (_url, init) => Response.json(Object.fromEntries(init.headers)));
  return { fetch, sent: new Paperhook({ ...options, fetch }).request('POST', path, callOptions) };
}

const cannotCarry = (option, character, remedy) =>
  `${option} has the character ${character}, which an HTTP header cannot carry. ${remedy}`;
const USE_ASCII = 'Use printable ASCII, such as encodeURIComponent or a hash gives.';

test.each([
  [cannotCarry('idempotencyKey', 'U+6CE8', USE_ASCII), {}, { idempotencyKey: '注文-42' }],
  [cannotCarry('idempotencyKey', 'U+1F9FE', USE_ASCII), {}, { idempotencyKey: 'order-🧾' }],
  [cannotCarry('idempotencyKey', 'U+000A', USE_ASCII), {}, { idempotencyKey: 'order\n42' }],
  [cannotCarry('idempotencyKey', 'U+001F', USE_ASCII), {}, { idempotencyKey: 'order\x1f42' }],
  [cannotCarry('apiKey', 'U+2026', 'Copy the key again.'), { apiKey: 'secret…' }],
  [cannotCarry('adminKey', 'U+200B', 'Copy the key again.'), { adminKey: '\u200bsecret' }, {}, '/admin/v1/plans'],
  [cannotCarry('accept', 'U+2215', 'Give a media type, such as application/pdf.'), {}, { accept: 'image∕png' }],
  [
    cannotCarry('headers.X-User', 'U+0141', 'Remove it, or encode the value.'),
    { headers: () => ({ 'X-User': 'Łucja' }) },
  ],
  ['headers has the name "X User". Use only ASCII letters, digits and hyphens.', { headers: { 'X User': 'a' } }],
])('sends nothing, and says: %s', async (message, options, ...rest) => {
  const { fetch, sent } = call(options, ...rest);
  await expect(sent).rejects.toEqual(new TypeError(message));
  expect(fetch).not.toHaveBeenCalled();
});

test('sends all that a header can carry as it is', async () => {
  const options = { apiKey: 'key\n', adminKey: 'unused…', headers: new Headers({ 'X-User': 'a\tb' }) };
  expect(await call(options, { idempotencyKey: 'Müller 100%' }).sent).toEqual({
    authorization: 'Bearer key',
    'idempotency-key': 'Müller 100%',
    'x-user': 'a\tb',
  });
});
