import { digestOf, OWN_TYPES } from './start-receivers.mjs';

/** Compares what was acknowledged, what the feed holds and what arrived. Gives the feed's built-in events. */
export async function checkEvents({ client, load, receivers, tally }) {
  const [stored, builtIn] = [new Set(), []];
  for (let cursor = ''; cursor !== null; ) {
    const page = await client.get(`/v1/events?limit=100${cursor && `&cursor=${cursor}`}`);
    for (const event of page.data) {
      const { id, type } = event;
      stored.add(id);
      if (!OWN_TYPES.includes(type)) builtIn.push(event);
      else if (!load.events.has(id)) tally.problem('A repeated call made a second event', id);
      else if (load.events.get(id).content !== digestOf(event)) tally.problem('An event is stored changed', id);
    }
    cursor = page.next_cursor;
  }
  tally.count('Events acknowledged', load.events.size);
  for (const id of load.events.keys()) if (!stored.has(id)) tally.problem('An acknowledged event is not stored', id);

  for (const { name, wants, accepted } of receivers) {
    const checkArrival = (id, type, content) => {
      if (!wants(type)) return;
      tally.count('Deliveries owed');
      if (!accepted.has(id)) tally.problem('An event did not arrive', `${id} at ${name}`);
      else if (accepted.get(id).content !== content) tally.problem('An event arrived changed', `${id} at ${name}`);
      else tally.count('Deliveries arrived');
    };
    for (const [id, { type, content }] of load.events) checkArrival(id, type, content);
    for (const event of builtIn) checkArrival(event.id, event.type, digestOf(event));
    for (const id of accepted.keys()) if (!stored.has(id)) tally.problem('An event arrived that is not stored', id);
  }
  return builtIn;
}
