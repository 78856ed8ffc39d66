import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { findProgram, placesOnPath } from '../../platform/find-program.js';

/** The headless shell comes first, because it prints about four times as fast as a whole browser. */
const commands = [
  'chromium-headless-shell',
  'chrome-headless-shell',
  'chromium',
  'chromium-browser',
  'google-chrome-stable',
  'google-chrome',
  'chrome',
];
const macApplications = ['Google Chrome', 'Chromium'].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);

const foldersIn = (parent: string, name: RegExp): string[] =>
  (existsSync(parent) ? readdirSync(parent) : [])
    .filter((entry) => name.test(entry))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .map((entry) => join(parent, entry));

/** Read from the folder, newest first, because loading Playwright to ask it would double the server's start. */
function playwrightDownloads(env: NodeJS.ProcessEnv): string[] {
  const caches = process.platform === 'darwin' ? 'Library/Caches' : '.cache';
  const cache = env.XDG_CACHE_HOME ?? env.LOCALAPPDATA ?? join(env.HOME ?? homedir(), caches);
  return foldersIn(env.PLAYWRIGHT_BROWSERS_PATH ?? join(cache, 'ms-playwright'), /^chromium(_headless_shell)?-\d+$/)
    .flatMap((release) => foldersIn(release, /^chrome-/))
    .flatMap((folder) => ['chrome-headless-shell', 'headless_shell', 'chrome'].map((name) => join(folder, name)));
}

/** The browser's path, or null. A `browserPath` that is no program gives null, never another browser. */
export function findBrowser(browserPath?: string, env: NodeJS.ProcessEnv = process.env): string | null {
  const onPath = (command: string): string[] => placesOnPath(command, env);
  if (browserPath) return findProgram([browserPath, ...onPath(browserPath)]) ?? null;
  return (
    findProgram([...commands.flatMap(onPath), ...macApplications]) ?? findProgram(playwrightDownloads(env)) ?? null
  );
}

export function missingBrowserAdvice(browserPath?: string): string {
  const cause = browserPath
    ? `The browser setting names ${browserPath}, which is not a program. Correct it, or remove it and install a browser`
    : 'Rendering needs Chromium, and none was found. Install it';
  const command = existsSync('/etc/apt/sources.list.d/debian.sources')
    ? 'sudo apt-get install -y chromium-headless-shell fonts-liberation fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji'
    : 'npx playwright-core install --with-deps chromium-headless-shell';
  return `${cause} with: ${command}`;
}
