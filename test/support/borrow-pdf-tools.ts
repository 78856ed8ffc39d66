import { readdirSync } from 'node:fs';
import { Teardown } from '../../src/app/teardown.js';
import { wirePdfTools } from '../../src/app/wire-pdf-tools.js';
import { newFolder } from './installation.js';
import { giveBack, takeWarm, WARM_MS } from './warm-processes.js';

/** What work has left in a scratch folder, beside the folders of the processes themselves. */
export const leftInScratch = (folder: string) =>
  readdirSync(folder, { recursive: true }).filter((name) => !/^(browser-|tool-\w+$)/.test(name));

/** The real tools, which fetch through the guard of the app that has borrowed them, and write to its log. */
function createLendable(platform, settings) {
  const borrowers = (part: string) => new Proxy({}, { get: (_, name) => lendable.borrower[part][name] });
  const scratchDir = newFolder();
  const teardown = new Teardown(borrowers('log'));
  const own = { ...platform, outbound: borrowers('outbound'), log: borrowers('log'), scratchDir };
  const tools = wirePdfTools(own, settings, teardown, WARM_MS);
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
    tools: counted(tools),
    isClean: () => underWay.size === 0 && leftInScratch(scratchDir).length === 0,
    close: () => teardown.run(),
  };
  return lendable;
}

/** Takes the place of `wirePdfTools`, with processes that an earlier app of the same settings has started. */
export function borrowPdfTools(platform, settings, teardown) {
  const { jobMemoryBytes, jobSeconds, pages } = platform.limits;
  const key = JSON.stringify([
    jobMemoryBytes,
    jobSeconds,
    pages,
    settings.concurrency,
    settings.browser,
    process.env.PATH,
  ]);
  const lendable = takeWarm(key, () => createLendable(platform, settings));
  lendable.borrower = platform;
  teardown.add(() => (lendable.isClean() ? giveBack(key, lendable) : lendable.close()));
  return lendable;
}
