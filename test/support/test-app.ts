import { inject, onTestFinished } from 'vitest';
import { createAccount, createKey } from '../../src/accounts/index.js';
import { readSettings } from '../../src/app/settings.js';
import { startApp } from '../../src/app/start-app.js';
import { createLog } from '../../src/platform/log.js';
import { apiCaller } from './api-caller.js';
import { borrowPdfTools } from './borrow-pdf-tools.js';
import { createFakeClock } from './fake-clock.js';
import { ADMIN_KEY, API_KEY, type CleanUp, type DatabaseKind, newInstallation } from './installation.js';
import { shareSealKey } from './one-seal-key.js';
import { keepsProcessesWarm } from './warm-processes.js';

export { databases } from './installation.js';

interface Options {
  env?: Record<string, string>;
  /** The stub that answers name look-ups. Without one, no name resolves. */
  resolve?: (hostname: string) => Promise<string[]>;
  clock?: ReturnType<typeof createFakeClock>;
  cleanUp?: CleanUp;
  /** With `false`, sweeps also run on their timer, beside the test and not only in `sweep()`. */
  sweepsByHand?: boolean;
  /** With `true`, it starts its own browser and tool processes in the quick run too. */
  ownProcesses?: boolean;
}

const noSuchName = async () => {
  throw Object.assign(new Error('No such name'), { code: 'ENOTFOUND' });
};

/** The whole server in this process, on a real database and port, with a clock that the test moves. */
export async function startTestApp(database: DatabaseKind, options: Options = {}) {
  const { resolve = noSuchName, clock = createFakeClock(), cleanUp = onTestFinished, sweepsByHand = true } = options;
  const env = { ...(await newInstallation(database, cleanUp, { migrated: true })), ...options.env };
  if (inject('quick')) shareSealKey();
  const logLines: string[] = [];
  const log = await createLog('debug', {
    write(line) {
      logLines.push(line);
      if (process.env.SHOW_LOG) process.stderr.write(line);
    },
  });
  let borrowed: ReturnType<typeof borrowPdfTools> | undefined;
  const borrow = (...args) => {
    borrowed = borrowPdfTools(...args);
    return borrowed.tools;
  };
  const wirePdfTools = keepsProcessesWarm() && !options.ownProcesses ? borrow : undefined;
  const start = () => startApp(readSettings(env), { clock, log, resolve, sweepsByHand, wirePdfTools });
  let app = await start();
  cleanUp(async () => {
    // A stop waits for timeouts, and those run on the test's clock.
    const ticking = setInterval(() => clock.advance(10_000), 100);
    await app.stop().finally(() => clearInterval(ticking));
  });

  const withKey = (key: string | null) => apiCaller(() => app.url, key);
  /** Resolves when all that is due has been done and delivered, but for at most `hanging` requests. */
  const settle = async (hanging = 0) => {
    const { roles } = readSettings(env);
    // A retry after a failed write waits on the test's clock, so it would hold this up without a word.
    const explain = setTimeout(() => {
      const troubles = logLines.filter((line) => /"level":(40|50|"warn"|"error")/.test(line)).slice(-5);
      process.stderr.write(`Not settled after a minute on ${database}. The last warnings:\n${troubles.join('')}`);
    }, 60_000).unref();
    try {
      // An attempt may leave a task behind, such as the mail about an endpoint that was switched off.
      do {
        if (roles.includes('work')) await app.tasks.drain();
        if (roles.includes('deliver')) await app.webhooks.dispatcher.drain(hanging);
      } while (roles.includes('work') && Object.keys(await app.tasks.depth()).length > 0);
    } finally {
      clearTimeout(explain);
    }
  };
  return {
    ...withKey(API_KEY),
    admin: withKey(ADMIN_KEY),
    withKey,
    env,
    clock,
    logLines,
    settle,
    get app() {
      return app;
    },
    scratchDirs: () => [app.platform.scratchDir, ...(borrowed ? [borrowed.scratchDir] : [])],
    async advance(milliseconds: number) {
      clock.advance(milliseconds);
      await settle();
    },
    async sweep() {
      for (const sweep of Object.values(app.sweeps)) await sweep(app.platform.stopping);
    },
    async restart() {
      await app.stop();
      app = await start();
    },
    /** A caller with a new key: a test key of the first account, or a key of another account. */
    async newCaller({ livemode = true, otherAccount = false }) {
      const now = clock.now();
      const { key, row } = await app.platform.database.write('test', async (tx) => {
        const accountId = otherAccount
          ? (await createAccount(tx, { name: 'Other', email: null }, now)).id
          : app.firstAccountId;
        return createKey(tx, { accountId, livemode }, { name: null, now });
      });
      return { ...withKey(key), key, accountId: row.account_id };
    },
  };
}
