import { Worker } from 'node:worker_threads';
import { builtFile } from '../built-file.js';
import type { StatementResult } from './sqlite-statements.js';
import type { Command, Reply } from './sqlite-writer-thread.js';

export interface SqliteWriter {
  /** Commands run in the order of these calls. Those that are given together share one trip to the thread. */
  send(command: Command): Promise<StatementResult | undefined>;
  close(): Promise<void>;
}

/** Threads whose file is closed. Starting one costs more than the rest of opening a file, and the tests open hundreds. */
const idleThreads: Worker[] = [];

const startThread = (): Worker =>
  new Worker(builtFile('platform/database/sqlite-writer-thread.js'), {
    execArgv: [],
    // Its allocations are short-lived, so a small young generation costs no time and saves tens of megabytes.
    resourceLimits: { maxYoungGenerationSizeMb: 12 },
  });

/** Opens this file on a thread of its own. Nothing listens for the thread's death, so that ends the process. */
export async function startSqliteWriter(path: string): Promise<SqliteWriter> {
  const thread = idleThreads.pop() ?? startThread();
  const waiting: ((reply: Reply) => void)[] = [];
  let unsent: Command[] = [];
  let closed = false;
  const receive = (replies: Reply[]): void => {
    for (const [index, answer] of waiting.splice(0, replies.length).entries()) answer(replies[index] as Reply);
  };
  thread.on('message', receive).ref();

  const flush = (): void => {
    thread.postMessage(unsent);
    unsent = [];
  };
  const send: SqliteWriter['send'] = (command) =>
    new Promise((resolve, reject) => {
      if (closed) throw new Error('The database is closed');
      closed = command.run === 'close';
      if (unsent.push(command) === 1) process.nextTick(flush);
      waiting.push((reply) =>
        'failure' in reply
          ? reject(Object.assign(new Error(reply.failure.message), reply.failure))
          : resolve(reply.result),
      );
    });
  /** Ending the thread releases a file that is half open. */
  const abandon = async (error: unknown): Promise<never> => {
    await thread.terminate();
    throw error;
  };

  await send({ run: 'open', path }).catch(abandon);
  return {
    send,
    async close() {
      if (closed) return;
      await send({ run: 'close' }).catch(abandon);
      thread.off('message', receive).unref();
      idleThreads.push(thread);
    },
  };
}
