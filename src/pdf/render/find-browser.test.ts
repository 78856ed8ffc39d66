import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { createTestRenderer } from '../../../test/support/renderer.js';
import { findBrowser } from './index.js';

const home = mkdtempSync(join(tmpdir(), 'paperhook-find-'));
afterAll(() => rmSync(home, { recursive: true }));

function program(name) {
  const path = join(home, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  return path;
}

test.runIf(process.platform === 'linux')('prefers the setting, the shell, any Chrome, then a download', () => {
  const env = { HOME: home, PATH: `${home}/first:${home}/second` };
  expect(findBrowser(undefined, env)).toBeNull();
  for (const name of [
    '.cache/ms-playwright/chromium_headless_shell-999/chrome-linux/headless_shell',
    '.cache/ms-playwright/chromium_headless_shell-1200/chrome-headless-shell-linux64/chrome-headless-shell',
    'first/google-chrome',
    'second/chromium-headless-shell',
  ]) {
    const path = program(name);
    expect(findBrowser(undefined, env)).toBe(path);
  }
  expect(findBrowser(program('own/browser'), env)).toBe(join(home, 'own/browser'));
  expect(findBrowser(join(home, 'absent'), env)).toBeNull();
});

test.each([
  ['is missing', () => join(home, 'absent'), /is not a program.*install.*chromium-headless-shell/],
  ['does not start', () => program('broken'), /did not start/],
])('a browser that %s fails renders with advice', async (_name, path, advice) => {
  const renderer = createTestRenderer({ browserPath: path() });
  await expect(renderer.render({ html: 'a' }, { timeoutMs: 60_000 })).rejects.toMatchObject({
    code: 'renderer_unavailable',
    message: expect.stringMatching(advice),
  });
  await renderer.close();
});
