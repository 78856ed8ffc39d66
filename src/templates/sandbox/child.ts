// The entry point of a template process. It runs one task at a time.
import type { Task } from './messages.js';
import { runTask } from './run-task.js';

process.on('message', (task: Task) => process.send?.(runTask(task)));
process.send?.('ready');
