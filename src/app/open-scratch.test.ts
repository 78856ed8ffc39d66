import { existsSync, mkdirSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { temporaryFolder } from '../../test/support/installation.js';
import { MINUTE } from '../platform/clock.js';
import { silentLog } from '../platform/log.js';
import { openScratch } from './open-scratch.js';
import { Teardown } from './teardown.js';

async function open(dataDir: string, alone: boolean) {
  const teardown = new Teardown(silentLog);
  onTestFinished(() => teardown.run());
  return { folder: await openScratch(dataDir, alone, silentLog, teardown), stop: () => teardown.run() };
}

function leaveFolder(dataDir: string, name: string, minutesAgo: number) {
  const folder = join(dataDir, 'scratch', name);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'output'), '');
  const touched = new Date(Date.now() - minutesAgo * MINUTE);
  utimesSync(folder, touched, touched);
  return folder;
}

it('removes the folders of nodes that have been silent for ten minutes, and no others', async () => {
  const dataDir = temporaryFolder();
  const folders = [leaveFolder(dataDir, 'dead', 11), leaveFolder(dataDir, 'alive', 2)];
  await open(dataDir, false);
  expect(folders.map(existsSync)).toEqual([false, true]);
});

it('keeps apart nodes with the same host name and pid', async () => {
  const dataDir = temporaryFolder();
  const first = await open(dataDir, false);
  writeFileSync(join(first.folder, 'output'), '');
  const second = await open(dataDir, false);
  await second.stop();
  expect([readdirSync(first.folder), existsSync(second.folder)]).toEqual([['output'], false]);
});

it('starts empty for a node that is alone', async () => {
  const dataDir = temporaryFolder();
  leaveFolder(dataDir, 'browser-of-the-last-run', 0);
  expect(readdirSync((await open(dataDir, true)).folder)).toEqual([]);
});
