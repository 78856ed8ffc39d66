export { createTasks } from './create-tasks.js';
export { taskTables } from './tables.js';
export type { RunningTask, Task, TaskHandler, Tasks } from './tasks.js';
