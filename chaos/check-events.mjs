import { isDeepStrictEqual } from 'node:util';
import { OWN_TYPES } from './start-receivers.mjs';

/** Compares what was acknowledged, what the feed holds and what arrived. Gives the feed's built-in events. */
export async function checkEvents({ client, load, receivers, tally }) {
  const feed = new Map();
  for (let cursor = ''; cursor !== null; ) {
    const page = await client.get(`/v1/events?limit=100${cursor && `&cursor=${cursor}`}`);
    for (const event of page.data) feed.set(event.id, event);
    cursor = page.next_cursor;
  }
  tally.count('Events acknowledged', load.events.size);
  for (const id of load.events.keys()) if (!feed.has(id)) tally.problem('An acknowledged event is not stored', id);

  const builtIn = [...feed.values()].filter(({ type }) => !OWN_TYPES.includes(type));
  for (const { id, type } of feed.values()) {
    if (OWN_TYPES.includes(type) && !load.events.has(id)) tally.problem('A repeated call made a second event', id);
  }

  const expected = new Map([...load.events, ...builtIn.map((event) => [event.id, event])]);
  for (const { name, wants, accepted } of receivers) {
    for (const [id, { type, data }] of expected) {
      if (!wants(type)) continue;
      tally.count('Deliveries owed');
      const arrived = accepted.has(id) && JSON.parse(accepted.get(id));
      if (!arrived) tally.problem('An event did not arrive', `${id} at ${name}`);
      else if (!isDeepStrictEqual([arrived.type, arrived.data], [type, data]))
        tally.problem('An event arrived changed', `${id} at ${name}`);
      else tally.count('Deliveries arrived');
    }
    for (const id of accepted.keys()) if (!feed.has(id)) tally.problem('An event arrived that is not stored', id);
  }
  return builtIn;
}
