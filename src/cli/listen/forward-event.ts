import { setTimeout as sleep } from 'node:timers/promises';
import type { EventText } from '../../client/index.js';
import type { profilesByName } from '../../profiles/index.js';
import { note } from '../terminal.js';
import { type Outcome, postEvent } from './post-event.js';

export interface Receiver {
  url: URL;
  profile: NonNullable<ReturnType<typeof profilesByName.get>>;
  secret: string;
}

/** No answer, or that of a proxy in front of a receiver that is restarting. */
const isDown = ({ status }: Outcome): boolean => status === null || [502, 503, 504].includes(status);

/** Tries until the receiver is up. Whatever it then answers is the result, so that a bug in it holds nothing back. */
export async function forwardEvent({ url, profile, secret }: Receiver, event: EventText): Promise<Outcome> {
  const body = Buffer.from(event.body);
  const attempt = {
    eventId: event.id,
    eventName: event.type,
    deliveryId: event.id.replace('evt_', 'dlv_'),
    replay: false,
    body,
  };
  for (let number = 1; ; number += 1) {
    const facts = { ...attempt, number, sentAt: Date.now() };
    const headers = profile.headers(facts, profile.sign({ ...facts, secrets: [secret] }));
    const outcome = await postEvent(url, headers, body);
    if (!isDown(outcome)) return outcome;
    if (number === 1)
      note(`The receiver is down (${outcome.status ?? outcome.text}). Holding ${event.id} until it is back.`);
    await sleep(Math.min(100 * 2 ** number, 2000));
  }
}
