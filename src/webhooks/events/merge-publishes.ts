import { batchByKey } from '../../platform/batch-by-key.js';
import type { Engine } from '../engine.js';
import { type NewEvent, publishEvents } from './publish-events.js';

interface Call {
  events: NewEvent[];
  resolve(ids: string[]): void;
  reject(error: unknown): void;
}

/** Merging stops at these, so that one transaction stays short. */
const MERGED_EVENTS = 1000;
const MERGED_BYTES = 4 * 2 ** 20;

/** Publishes the calls that wait at one moment as one: they share their statements, and not only their commit. */
export function mergePublishes(engine: Engine): (accountId: string, events: NewEvent[]) => Promise<string[]> {
  const calls = batchByKey<Call>(async (accountId, group) => {
    try {
      const events = group.flatMap((call) => call.events);
      const ids = await engine.database.write(accountId, (tx) => publishEvents(engine, tx, accountId, events));
      for (const call of group) call.resolve(ids.splice(0, call.events.length));
    } catch (error) {
      for (const call of group) call.reject(error);
    }
  }, callsThatFit);
  return (accountId, events) => new Promise((resolve, reject) => calls.add(accountId, { events, resolve, reject }));
}

function callsThatFit(waiting: Call[]): number {
  let events = 0;
  let bytes = 0;
  const last = waiting.findIndex((call) => {
    events += call.events.length;
    for (const { data } of call.events) bytes += data.length;
    return events >= MERGED_EVENTS || bytes >= MERGED_BYTES;
  });
  return last === -1 ? waiting.length : last + 1;
}
