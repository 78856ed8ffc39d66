export { createTasks } from './create-tasks.js';
export type { RunningTask, Task, TaskHandler, Tasks } from './tasks.js';
