import { spawn } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { killGroup } from '../../platform/kill-group.js';
import type { Log } from '../../platform/log.js';
import { WorkError } from '../../platform/work-error.js';
import { CrashError, DevTools } from './devtools.js';

export type Browser = {
  devtools: DevTools;
  /** Settles when the browser answers its first command. */
  ready: Promise<void>;
  running: boolean;
  /** Resolves when its processes and its profile are gone. */
  kill(): Promise<void>;
};

const noNetwork = [
  // This covers IP literals too, and so WebSockets, prefetches, workers and popups.
  '--host-resolver-rules=MAP * ~NOTFOUND',
  '--no-proxy-server',
  // WebRTC sends UDP without asking the resolver. The shell and the whole browser spell the switch differently.
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--disable-quic',
  '--block-new-web-contents',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

const disabledFeatures = [
  // These two would send multicast.
  'WebRtcHideLocalIpsWithMdns',
  'MediaRouter',
  // The guard decides which addresses a page may use, and whether over http.
  'AutoupgradeMixedContent',
  'HttpsUpgrades',
  'LocalNetworkAccessChecks',
  // These would keep an earlier job's page, or a process that no tab will use.
  'BackForwardCache',
  'SpareRendererForSitePerProcess',
];

const switches = [
  ...noNetwork,
  `--disable-features=${disabledFeatures.join(',')}`,
  '--headless',
  // Chromium ends when this pipe closes, so it cannot outlive a server that was killed.
  '--remote-debugging-pipe',
  '--no-startup-window',
  '--no-first-run',
  '--disable-extensions',
  '--disable-breakpad',
  '--disable-gpu',
  '--disable-dev-shm-usage',
  '--disable-background-timer-throttling',
  '--disable-renderer-backgrounding',
  '--disable-backgrounding-occluded-windows',
  '--password-store=basic',
  '--use-mock-keychain',
  '--mute-audio',
  '--hide-scrollbars',
  '--allow-running-insecure-content',
  // Nobody scrolls, so lazy images load at once.
  '--blink-settings=allowRunningOfInsecureContent=true,lazyLoadEnabled=false',
  '--force-color-profile=srgb',
  // Hinting for a screen spaces printed letters unevenly.
  '--font-render-hinting=none',
  '--js-flags=--max-old-space-size=1024',
];

/** What Chromium needs to find its libraries and fonts. The rest of the environment may hold secrets. */
const inherited = /^(PATH|HOME|TMPDIR|LD_LIBRARY_PATH|FONTCONFIG_(PATH|FILE)|XDG_(CACHE|DATA)_HOME|SystemRoot|TEMP)$/i;

function startFailure(path: string, output: string): WorkError {
  const advice = /sandbox|namespace/i.test(output)
    ? 'Its sandbox is not usable here: install the package chromium-sandbox, or allow unprivileged user namespaces.'
    : "The server's log has its output.";
  return new WorkError('renderer_unavailable', `The browser ${path} did not start. ${advice}`);
}

export function launchBrowser(path: string, scratchDir: string, log: Log): Browser {
  const profile = mkdtempSync(join(scratchDir, 'browser-'));
  const sandbox = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => inherited.test(name)));
  const child = spawn(path, [...switches, ...sandbox, `--user-data-dir=${profile}`], {
    env: { ...env, TZ: 'UTC', LANG: 'en_US.UTF-8' },
    stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
    // In a group of its own, Ctrl-C does not end it while the server finishes its jobs.
    detached: true,
  });
  const devtools = new DevTools(child.stdio[3] as Writable, child.stdio[4] as Readable);
  let output = '';
  const keepOutput = (text: unknown): void => {
    output = `${output}${text}`.slice(-4000);
  };
  child.stderr?.on('data', keepOutput);

  const stop = (): void => {
    if (!browser.running) return;
    browser.running = false;
    if (child.pid) killGroup(child.pid);
    devtools.end(new CrashError('The browser ended'));
  };
  const gone = new Promise((resolve) =>
    child.on('error', resolve).on('exit', (code, signal) => resolve(signal ?? code)),
  )
    .then((cause) => {
      if (browser.running) log.warn({ cause: String(cause) }, 'The browser ended; the next render starts another');
      stop();
      return rm(profile, { recursive: true, force: true, maxRetries: 5 });
    })
    .catch((err) => log.warn({ err }, "The browser's profile could not be removed"));

  const browser: Browser = {
    devtools,
    running: true,
    ready: devtools.send('Browser.getVersion').then(
      // From here on the output may quote users' pages.
      () => void child.stderr?.off('data', keepOutput).resume(),
      async (crash) => {
        await gone;
        if (child.signalCode === 'SIGKILL') throw crash;
        log.error({ path, output }, 'The browser did not start');
        throw startFailure(path, output);
      },
    ),
    kill: () => {
      stop();
      return gone;
    },
  };
  return browser;
}
