// Turning published events into deliveries. A few are written with their events. Many would hold the database for
// seconds, so the events' transaction stores who is to get them, and short transactions then write the deliveries.
import type { Transaction } from '../../platform/database/index.js';
import { entryOf } from '../../platform/entry-of.js';
import type { Engine } from '../engine.js';
import { DELIVERIES_DUE, FAN_OUT_DUE, signalEndpoint } from '../signals.js';
import { advanceFanOut, insertFanOut, oldestFanOut } from '../store/events.js';
import { insertDeliveries } from '../store/queue.js';
import type { EventRow, NewDelivery } from '../store/tables.js';
import type { Route } from './route-event.js';

/** Who gets each of some events that follow one another. Its size grows with events plus endpoints, not their product. */
export interface Recipients {
  createdAt: number;
  events: [livemode: number, isTest: number, size: number][];
  /** Endpoints, and what all of them get: each event's index with its name. */
  groups: { endpointKeys: number[]; events: [index: number, name: string][] }[];
}

const DELIVERIES_PER_WRITE = 4000;

export function recipientsOf(events: EventRow[], routes: Route[][], createdAt: number): Recipients {
  const groups = new Map<number[], Recipients['groups'][number]>();
  for (const [index, ofEvent] of routes.entries()) {
    for (const { name, endpointKeys } of ofEvent) {
      entryOf(groups, endpointKeys, () => ({ endpointKeys, events: [] })).events.push([index, name]);
    }
  }
  return {
    createdAt,
    events: events.map(({ livemode, is_test, data }) => [livemode, is_test, data.length]),
    groups: [...groups.values()],
  };
}

export const isLarge = ({ groups }: Recipients): boolean =>
  groups.reduce((sum, { endpointKeys, events }) => sum + endpointKeys.length * events.length, 0) > DELIVERIES_PER_WRITE;

/** Writes the deliveries, or a fan-out if they are many. Takes one round trip, which other statements may share. */
export async function fanOut(
  tx: Transaction,
  accountId: string,
  firstPosition: number,
  recipients: Recipients,
): Promise<void> {
  if (!isLarge(recipients)) return void (await writeSome(tx, accountId, firstPosition, recipients, 0));
  tx.signal(FAN_OUT_DUE, accountId);
  const stored = JSON.stringify(recipients);
  await insertFanOut(tx, {
    account_id: accountId,
    first_position: firstPosition,
    done_through_key: 0,
    recipients: stored,
  });
}

/** Writes what is left of the account's fan-outs up to a position. It never rejects: the dispatcher's poll tries again. */
export async function finishFanOuts(
  { database, stopping, log }: Engine,
  accountId: string,
  throughPosition = Number.POSITIVE_INFINITY,
): Promise<void> {
  const step = async (tx: Transaction): Promise<boolean> => {
    const row = await oldestFanOut(tx, accountId);
    if (!row || row.first_position > throughPosition) return false;
    const recipients: Recipients = JSON.parse(row.recipients);
    const lastKey = await writeSome(tx, accountId, row.first_position, recipients, row.done_through_key);
    await advanceFanOut(tx, row, lastKey);
    // Ordered endpoints have been waiting for the whole of it.
    if (lastKey === null)
      signalAll(
        tx,
        accountId,
        recipients.groups.flatMap(({ endpointKeys }) => endpointKeys),
      );
    return true;
  };
  try {
    while (!stopping.aborted && (await database.write(accountId, step)));
  } catch (error) {
    log.error({ err: error }, 'Could not write deliveries; will try again');
  }
}

/**
 * Writes the deliveries of the next endpoints after a key. Going endpoint by endpoint keeps the rows together on disk.
 * Returns the last key, or null when there are no more.
 */
async function writeSome(
  tx: Transaction,
  accountId: string,
  firstPosition: number,
  { createdAt, events, groups }: Recipients,
  afterKey: number,
): Promise<number | null> {
  const groupsOf = new Map<number, Recipients['groups']>();
  for (const group of groups) {
    for (const key of group.endpointKeys) if (key > afterKey) entryOf(groupsOf, key, () => []).push(group);
  }
  const keys = [...groupsOf.keys()].sort((a, b) => a - b);
  const deliveries: NewDelivery[] = [];
  let written = 0;
  for (; written < keys.length && deliveries.length < DELIVERIES_PER_WRITE; written += 1) {
    const endpoint_key = keys[written] as number;
    // An event that several of its filters match is delivered once.
    for (const [index, event_type] of new Map(groupsOf.get(endpoint_key)?.flatMap((group) => group.events))) {
      const [livemode, is_test, size] = events[index] as Recipients['events'][number];
      const position = firstPosition + index;
      deliveries.push({
        endpoint_key,
        position,
        livemode,
        event_type,
        is_test,
        size,
        due_at: createdAt,
        round_started_at: createdAt,
      });
    }
  }
  signalAll(tx, accountId, keys.slice(0, written));
  await insertDeliveries(tx, deliveries);
  return written < keys.length ? (keys[written - 1] as number) : null;
}

function signalAll(tx: Transaction, account_id: string, keys: number[]): void {
  for (const key of keys) signalEndpoint(tx, DELIVERIES_DUE, { key, account_id });
}
