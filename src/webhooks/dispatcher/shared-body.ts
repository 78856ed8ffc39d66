import type { Engine } from '../engine.js';
import { bodyOf, type EventContent } from '../events/wire-event.js';
import type { Profile } from '../profile.js';

const bodies = new WeakMap<EventContent, Map<string, Buffer>>();

/** A smaller body is quicker to make than to look up. */
const SHARED_FROM_BYTES = 16 * 1024;

/** The claims of one turn share their event, and so its bytes: a large event is not copied for each endpoint. */
export function sharedBody(engine: Engine, profile: Profile, event: EventContent, linkExpiresAt: number): Buffer {
  if (event.data.length < SHARED_FROM_BYTES) return Buffer.from(bodyOf(engine, profile, event, linkExpiresAt));
  const made = bodies.get(event) ?? new Map<string, Buffer>();
  const key = `${profile.name} ${linkExpiresAt}`;
  const body = made.get(key) ?? Buffer.from(bodyOf(engine, profile, event, linkExpiresAt));
  bodies.set(event, made.set(key, body));
  return body;
}
