// Starting a browser or a tool process costs more than most tests. So in the quick run, a worker keeps those that a
// test has finished with for the next. In any other run each app has its own, and no process outlives its file.
import { afterAll, beforeAll, inject } from 'vitest';

interface Closable {
  close(): Promise<void>;
}

/** Those that nobody is using, oldest first. */
const idle: { key: string; value: Closable }[] = [];
const MOST_IDLE = 8;
let keeping: boolean = inject('quick');

/** Longer than the quick run, so that a process does not stop between two files that need it. */
export const WARM_MS = 600_000;

export const keepsProcessesWarm = () => keeping;

/** One that was given back under this key, or else a new one. The caller has it alone. */
export function takeWarm<Value extends Closable>(key: string, create: () => Value): Value {
  const at = idle.findLastIndex((entry) => entry.key === key);
  return at < 0 ? create() : (idle.splice(at, 1)[0].value as Value);
}

/** Only for one with no work under way. */
export async function giveBack(key: string, value: Closable) {
  if (!keeping) return value.close();
  idle.push({ key, value });
  if (idle.length > MOST_IDLE) await idle.shift()?.value.close();
}

const held = new Map<string, Closable>();

/** The same one for every call, until the file ends. */
export function heldByFile<Value extends Closable>(key: string, create: () => Value): Value {
  if (!held.has(key)) held.set(key, takeWarm(key, create));
  return held.get(key) as Value;
}

/** After a failed test, work may still be under way. */
export async function endFile(passed: boolean) {
  const entries = [...held];
  held.clear();
  for (const [key, value] of entries) await (passed ? giveBack(key, value) : value.close());
}

/** For a file that looks at its child processes or their folders: none is left from an earlier file or app. */
export function withOwnProcesses() {
  beforeAll(async () => {
    keeping = false;
    await endFile(false);
    await Promise.all(idle.splice(0).map(({ value }) => value.close()));
  });
  afterAll(() => {
    keeping = inject('quick');
  });
}
