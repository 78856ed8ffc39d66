import type { TaskHandler } from './tasks.js';

/** Tasks that share slots. Lanes never wait for one another. */
export interface Lane {
  name: string;
  slots: number;
  sources: { kind: string; bulk: number }[];
}

/** Light work mostly waits for the database or a mail server. */
const LIGHT_SLOTS = 16;

export function lanesFor(handlers: Record<string, TaskHandler>, pdfConcurrency: number): Lane[] {
  const sources = (pool: TaskHandler['pool'], bulk: number): Lane['sources'] =>
    Object.entries(handlers).flatMap(([kind, handler]) => (handler.pool === pool ? [{ kind, bulk }] : []));
  return [
    { name: 'pdf', slots: pdfConcurrency, sources: sources('pdf', 0) },
    { name: 'bulk', slots: pdfConcurrency, sources: sources('pdf', 1) },
    { name: 'light', slots: LIGHT_SLOTS, sources: [...sources('light', 0), ...sources('light', 1)] },
  ].filter((lane) => lane.sources.length > 0);
}

export const laneOf = (lanes: Lane[], task: Lane['sources'][number]): Lane | undefined =>
  lanes.find(({ sources }) => sources.some(({ kind, bulk }) => kind === task.kind && bulk === task.bulk));
