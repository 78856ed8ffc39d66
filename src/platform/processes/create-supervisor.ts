import { createFairQueue, type QueueRequest } from './fair-queue.js';
import type { SupervisedProcess } from './supervised-process.js';

export interface SupervisorSettings<Process> {
  start(): Process;
  /** How much work runs at once for one account. With several, the total is at most `capacityOf(slots)`. */
  slots: number;
  /** How long an unused process is kept. */
  idleMs: number;
}

export interface Supervisor<Process> {
  /**
   * Waits for a slot, and lends a running process to `work` alone. If `work` rejects, the process is in an unknown
   * state, and is stopped first.
   */
  use<Result>(request: QueueRequest, work: (process: Process) => Promise<Result>): Promise<Result>;
  /** Stops every process. Work that runs or waits rejects with a plain error, since the failure is not its own. */
  close(): Promise<void>;
}

/** Starts processes of one kind when they are needed, lends them out fairly, and stops them when they are idle. */
export function createSupervisor<Process extends SupervisedProcess>({
  start,
  slots,
  idleMs,
}: SupervisorSettings<Process>): Supervisor<Process> {
  type Entry = { process: Process; lent: boolean; idleTimer?: NodeJS.Timeout };
  const queue = createFairQueue(slots);
  const entries = new Set<Entry>();
  let closed = false;

  async function retire(entry: Entry): Promise<void> {
    clearTimeout(entry.idleTimer);
    await entry.process.stop();
    entries.delete(entry);
  }

  /** The oldest free process comes first, so that light traffic keeps one warm and lets the others stop. */
  function borrow(): Entry {
    const free = [...entries].find(({ process, lent }) => process.running && !lent);
    const entry = free ?? { process: start(), lent: false };
    clearTimeout(entry.idleTimer);
    entry.lent = true;
    entries.add(entry);
    return entry;
  }

  async function giveBack(entry: Entry, reusable: boolean): Promise<void> {
    entry.lent = false;
    if (!reusable || !entry.process.running) await retire(entry);
    else entry.idleTimer = setTimeout(retire, idleMs, entry);
  }

  function refuseIfClosed(): void {
    if (closed) throw new Error('The supervisor is closed');
  }

  return {
    use: (request, work) =>
      queue(request, async () => {
        refuseIfClosed();
        const entry = borrow();
        let reusable = true;
        try {
          return await work(entry.process);
        } catch (error) {
          reusable = false;
          refuseIfClosed();
          throw error;
        } finally {
          await giveBack(entry, reusable);
        }
      }),
    async close() {
      closed = true;
      await Promise.all([...entries].map(retire));
    },
  };
}
