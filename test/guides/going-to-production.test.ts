import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { expect, test } from 'vitest';
import { runGuide } from '../support/guides.js';
import { startReceiver } from '../support/receiver.js';
import { startTestApp } from '../support/test-app.js';

test('the guide sets up a server whose backup opens with the saved settings', { tags: 'slow' }, async () => {
  const [receiver, PUBLIC_URL] = [await startReceiver(), 'https://pdf.example.com'];
  const { folder, printed } = await runGuide('going-to-production', {
    env: { PUBLIC_URL, ALERTS_URL: receiver.url, PAPERHOOK_PORT: '0', PAPERHOOK_ALLOW_NETWORKS: '127.0.0.1/32' },
  });
  expect(printed.join()).toMatch(/^paperhook_pending_deliveries 0$/m);
  const file = join(folder, 'paperhook.env');
  expect(statSync(file).mode & 0o777).toBe(0o600);
  const settings = parseEnv(readFileSync(file, 'utf8'));
  expect(readFileSync(join(folder, 'server.log'), 'utf8')).not.toContain(settings.PAPERHOOK_API_KEY);

  const restored = await startTestApp('sqlite', {
    env: { ...settings, PAPERHOOK_DATA_DIR: join(folder, 'rehearsal') },
  });
  const [owner, shop] = [
    restored.withKey(settings.PAPERHOOK_API_KEY),
    restored.withKey(/phk_live_\w+/.exec(printed.join())[0]),
  ];
  expect((await owner.get('/v1/webhooks')).data).toMatchObject([{ events: ['endpoint.*'] }]);
  expect((await owner.post('/v1/sign_in_links', {})).url).toContain(`${PUBLIC_URL}/sign-in`);
  expect((await shop.get('/v1/jobs')).data).toEqual([]);
  await expect(shop.get('/v1/webhooks')).rejects.toThrow('missing_scope');
});
