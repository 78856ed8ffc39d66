import { createContext, Script } from 'node:vm';
import type { Outcome, Task } from './messages.js';
import { runTask } from './run-task.js';

const call = new Script('work()');
const context = createContext({});
/** Later than the parent's own deadline. */
const orphanGraceMs = 3000;

// With its channel closed and nothing else to wait for, this process ends when its parent does.
process.on('message', (task: Task) => {
  context.work = (): Outcome => runTask(task);
  // This is no sandbox, only a clock: it stops a regular expression that is still running after the parent has died.
  process.send?.(call.runInContext(context, { timeout: Math.ceil(task.leftMs) + orphanGraceMs }));
});
process.send?.('ready');
