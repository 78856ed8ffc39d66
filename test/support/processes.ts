// Looks at a test's own child processes, through Linux's /proc.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';

function read(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** The fields of `stat` from the state on. */
const stat = (pid: number) => read(pid, 'stat').split(') ').at(-1)?.split(' ') ?? [];

export const isRunning = (pid: number): boolean => /^[^ZX]/.test(stat(pid)[0] ?? '');

/** The running processes below `root`, parents first, whose command line holds `text`. */
export function descendants(root: number, text = ''): number[] {
  const all = readdirSync('/proc').map(Number).filter(isRunning);
  const parents = new Map(all.map((pid) => [pid, Number(stat(pid)[1])]));
  const below = (parent: number): number[] =>
    all.filter((pid) => parents.get(pid) === parent).flatMap((pid) => [pid, ...below(pid)]);
  return below(root).filter((pid) => read(pid, 'cmdline').includes(text));
}

/** The memory that the processes have allocated, without the code and files that they share. */
export const allocatedMiB = (pids: number[]): number =>
  pids.reduce((sum, pid) => sum + Number(/RssAnon:\s+(\d+)/.exec(read(pid, 'status'))?.[1] ?? 0), 0) / 1024;

/** Runs a module's source in a new Node process, and resolves when it first prints. */
export async function startScript(source: string) {
  const child = spawn(process.execPath, ['--input-type=module', '-e', source], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  await once(child.stdout, 'data');
  return child;
}
