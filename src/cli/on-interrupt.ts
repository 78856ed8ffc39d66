import { note } from './terminal.js';

const undoSteps: (() => unknown)[] = [];

async function interrupted(): Promise<void> {
  // From here a second Ctrl-C ends the process at once.
  process.off('SIGINT', interrupted);
  note('Interrupted.');
  await Promise.allSettled(undoSteps.map(async (undo) => undo()));
  process.exit(130);
}

/** If Ctrl-C comes during the work, `undo` runs before the process ends. */
export async function undoOnInterrupt<Result>(undo: () => unknown, work: () => Promise<Result>): Promise<Result> {
  if (undoSteps.push(undo) === 1) process.on('SIGINT', interrupted);
  try {
    return await work();
  } finally {
    undoSteps.splice(undoSteps.indexOf(undo), 1);
    if (undoSteps.length === 0) process.off('SIGINT', interrupted);
  }
}
