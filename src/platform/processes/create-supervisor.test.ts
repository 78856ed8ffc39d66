import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { getPriority } from 'node:os';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { descendants, isRunning, startScript } from '../../../test/support/processes.js';
import { withOwnProcesses } from '../../../test/support/warm-processes.js';
import { builtFile } from '../built-file.js';
import { createSupervisor, SupervisedProcess, withinTime } from './index.js';
import { measureWithProc, measureWithPs } from './measure-groups.js';

withOwnProcesses();

const MiB = 2 ** 20;
const patiently = { timeout: 60_000 };
const settings = { entry: '../test/support/obedient-child.mjs', inherit: /^PATH$/, memoryLimitBytes: 200 * MiB };
const watchdogs = () => descendants(process.pid, 'watchdog.js');

function supervise({ slots = 2, idleMs = 60_000 } = {}) {
  const supervisor = createSupervisor({ start: () => new SupervisedProcess(settings), slots, idleMs });
  onTestFinished(supervisor.close);
  return supervisor;
}

/** The child's answer, or nothing if it ended first. */
async function ask(child, order, signal?) {
  child.send(order);
  for await (const answer of child.messages(signal)) return answer;
}

describe.runIf(process.platform === 'linux')('a supervisor', () => {
  test('starts a process on first use with only the named variables, reuses it, and leaves nothing when idle', async () => {
    vi.stubEnv('PAPERHOOK_SECRET_KEY', 'hush');
    onTestFinished(vi.unstubAllEnvs);
    const supervisor = supervise();
    expect(descendants(process.pid, 'obedient')).toEqual([]);
    const pid = await supervisor.use({}, (child) => ask(child, {}));
    expect(await supervisor.use({}, (child) => ask(child, {}))).toBe(pid);
    await expect.poll(watchdogs, patiently).toHaveLength(1);
    for (const id of [pid, ...watchdogs()]) expect(readFileSync(`/proc/${id}/environ`, 'utf8')).not.toContain('hush');
    expect(readFileSync(`/proc/${pid}/environ`, 'utf8')).toContain('PATH=');
    await supervisor.close();

    const other = await supervise({ idleMs: 1 }).use({}, (child) => ask(child, {}));
    await expect.poll(() => [pid, other, ...watchdogs()].filter(isRunning), patiently).toEqual([]);
  });

  test('runs every thread and program of a process below our own priority', async () => {
    await supervise().use({}, async (child) => {
      const pids = [child.child.pid, await ask(child, { programMiB: 1 })];
      const threads = pids.flatMap((pid) => readdirSync(`/proc/${pid}/task`).map(Number));
      expect(new Set(threads.map((id) => getPriority(id)))).toEqual(new Set([Math.min(getPriority() + 5, 19)]));
    });
  });

  test.runIf(existsSync('/proc/self/autogroup'))('lowers the sessions of its processes, and not our own', async () => {
    const sessionOf = (pid) => readFileSync(`/proc/${pid}/autogroup`, 'utf8');
    const ours = sessionOf('self');
    const supervisor = supervise();
    const pids = await Promise.all([1, 2].map(() => supervisor.use({}, (child) => ask(child, {}))));
    for (const pid of pids) await expect.poll(() => sessionOf(pid), patiently).toMatch(/ nice 5\n$/);
    expect(sessionOf('self')).toBe(ours);
  });

  test('ends a stuck process and the program that it started when the time is up', async () => {
    const started = [];
    const run = supervise().use({}, async (child) => {
      started.push(child.child.pid, await ask(child, { programMiB: 1 }));
      const timeoutError = () => new Error('Too slow');
      return withinTime({ timeoutMs: 1 }, timeoutError, ({ signal }) => ask(child, { loop: true }, signal));
    });
    await expect(run).rejects.toThrow('Too slow');
    expect(isRunning(started[0])).toBe(false);
    await expect.poll(() => started.filter(isRunning), patiently).toEqual([]);
  });

  test('counts the programs of a process together against its memory limit, and spares the others', async () => {
    const supervisor = supervise();
    const neighbour = new SupervisedProcess(settings);
    onTestFinished(() => neighbour.stop());
    await supervisor.use({}, async (child) => {
      const program = await ask(child, { programMiB: 100 });
      for (const measure of [measureWithProc, measureWithPs]) {
        expect(measure([child.child.pid]).get(child.child.pid)).toBeGreaterThan(100 * MiB);
      }
      expect(child.outOfMemory).toBe(false);
      child.send({ programMiB: 100, loop: true });
      await child.ended;
      expect(child.outOfMemory).toBe(true);
      await expect.poll(() => isRunning(program), patiently).toBe(false);
    });
    expect(await ask(neighbour, {})).toBe(neighbour.child.pid);
  });

  test('replaces a watchdog that was killed', async () => {
    await supervise().use({}, async (child) => {
      await ask(child, {});
      for (const pid of watchdogs()) process.kill(pid, 'SIGKILL');
      child.send({ programMiB: 250 });
      await child.ended;
      expect(child.outOfMemory).toBe(true);
    });
  });

  test('does not blame running or waiting work for a close', async () => {
    const supervisor = supervise({ slots: 1 });
    const work = async (child) => {
      await Promise.all([ask(child, { loop: true }), supervisor.close()]);
      throw new Error('The file is at fault');
    };
    const runs = [supervisor.use({}, work), supervisor.use({}, work)].map((run) => run.catch(String));
    expect(await Promise.all(runs)).toEqual(Array(2).fill('Error: The supervisor is closed'));
  });

  test('ends a stuck process when the server is killed right after starting it', async () => {
    const server = await startScript(`
      import { SupervisedProcess } from ${JSON.stringify(builtFile('platform/processes/index.js'))};
      const child = new SupervisedProcess({ entry: ${JSON.stringify(settings.entry)}, memoryLimitBytes: 2 ** 30 });
      child.send({ loop: true });
      console.log('started');`);
    const started = descendants(server.pid);
    onTestFinished(() => {
      for (const pid of started.filter(isRunning)) process.kill(pid, 'SIGKILL');
    });
    server.kill('SIGKILL');
    expect(started.length).toBeGreaterThanOrEqual(2);
    await expect.poll(() => started.filter(isRunning), patiently).toEqual([]);
  });
});
