import { DAY } from '../platform/clock.js';
import type { Api } from '../platform/http/api.js';
import { dropTags, retireTags, tagsToReview } from '../platform/object-tags.js';
import { sweepInBatches } from '../platform/periodic-work.js';
import type { Platform } from '../platform/platform.js';
import type { TaskHandler } from '../tasks/index.js';
import { type Context, ERASE, type ErasureParts } from './context.js';
import { erasureRoutes } from './routes.js';
import { runErasure } from './run-erasure.js';
import { RunWatch } from './run-watch.js';

export { erasureEventTypes } from './events.js';

export interface Erasures {
  routes(api: Api): void;
  /** Wraps the other folders' task handlers, and adds the erasure's own. */
  taskHandlers(others: Record<string, TaskHandler>): Record<string, TaskHandler>;
  sweep(stopping: AbortSignal): Promise<void>;
}

const SWEEP_SIZE = 500;
const REVIEW_AGAIN = 31 * DAY;

/** Drops the tags of objects that are gone, once nothing derived from them is left. */
function sweepTags(context: Context, stopping: AbortSignal): Promise<void> {
  const { clock, database } = context;
  return sweepInBatches(database, SWEEP_SIZE, stopping, async (tx) => {
    const rows = await tagsToReview(tx, clock.now(), SWEEP_SIZE);
    const announced = await context.announced(
      tx,
      rows.map(({ id }) => id),
    );
    const idsOf = (needed: boolean): string[] =>
      rows.filter(({ id, used }) => (used === 1 || announced.has(id)) === needed).map(({ id }) => id);
    await retireTags(tx, idsOf(true), clock.now() + REVIEW_AGAIN);
    await dropTags(tx, idsOf(false));
    return rows.length;
  });
}

export function createErasures(platform: Platform, parts: ErasureParts): Erasures {
  const context = { ...platform, ...parts, runs: new RunWatch() };
  return {
    routes: (api) => erasureRoutes(api, context),
    taskHandlers: (others) => ({
      ...context.runs.watch(others),
      [ERASE]: { pool: 'light', run: (task) => runErasure(context, task) },
    }),
    sweep: (stopping) => sweepTags(context, stopping),
  };
}
