import { readdirSync } from 'node:fs';
import { readSettings } from '../../src/app/settings.js';
import { Teardown } from '../../src/app/teardown.js';
import { wirePdfTools } from '../../src/app/wire-pdf-tools.js';
import { newFolder } from './installation.js';
import { giveBack, takeWarm, WARM_MS } from './warm-processes.js';

/** What work has left in a scratch folder, beside the folders of the processes themselves. */
export const leftInScratch = (folder: string) =>
  readdirSync(folder, { recursive: true }).filter((name) => !/^(browser-|tool-\w+$)/.test(name));

/** The real tools, which use the guard, the limits and the log of the app that has borrowed them. */
function createLendable(platform, settings) {
  const borrowers = (part: string) => new Proxy({}, { get: (_, name) => lendable.borrower[part][name] });
  const scratchDir = newFolder();
  const teardown = new Teardown(borrowers('log'));
  const own = {
    ...platform,
    outbound: borrowers('outbound'),
    limits: borrowers('limits'),
    log: borrowers('log'),
    scratchDir,
  };
  const underWay = new Set();
  const counted = (member) => {
    if (typeof member === 'object' && member)
      return Object.fromEntries(Object.entries(member).map(([name, inner]) => [name, counted(inner)]));
    if (typeof member !== 'function') return member;
    return (...args) => {
      const result = member(...args);
      if (!(result instanceof Promise)) return result;
      underWay.add(result);
      return result.finally(() => underWay.delete(result));
    };
  };
  const lendable = {
    borrower: platform,
    scratchDir,
    isClean: () => underWay.size === 0 && leftInScratch(scratchDir).length === 0,
    close: () => teardown.run(),
  };
  return Object.assign(lendable, { tools: counted(wirePdfTools(own, settings, teardown, WARM_MS)) });
}

const usualConcurrency = readSettings({}).concurrency;

/** Takes the place of `wirePdfTools`, with processes that an earlier app of the same settings has started. */
export function borrowPdfTools(platform, settings, teardown) {
  const { jobMemoryBytes, pages } = platform.limits;
  // An app's queue of tasks is what limits its jobs, so tools with more slots serve it as well.
  const concurrency = Math.max(settings.concurrency, usualConcurrency);
  const key = JSON.stringify([jobMemoryBytes, pages, concurrency, settings.browser, process.env.PATH]);
  const lendable = takeWarm(key, () => createLendable(platform, { ...settings, concurrency }));
  lendable.borrower = platform;
  teardown.add(() => (lendable.isClean() ? giveBack(key, lendable) : lendable.close()));
  return lendable;
}
