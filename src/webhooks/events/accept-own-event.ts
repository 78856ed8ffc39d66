import { ApiError, formatBytes, tooLarge } from '../../platform/api-error.js';
import type { Owner } from '../../platform/http/api.js';
import { type Engine, isOwnType } from '../engine.js';
import type { NewEvent } from './publish-events.js';

/** Checks a caller's type and the text of its data. `at` goes before a field's name in a refusal. */
export function acceptOwnEvent(engine: Engine, { livemode }: Owner, type: string, data: string, at: string): NewEvent {
  if (!isOwnType(engine, type)) {
    const reserved = [...engine.reservedPrefixes].join(', ');
    throw new ApiError(
      422,
      'reserved_event_type',
      `${at}type: ${type} is reserved for built-in events. Start with a word other than ${reserved}.`,
    );
  }
  const { eventBytes } = engine.limits;
  if (Buffer.byteLength(data) > eventBytes) throw tooLarge(`${at}data`, formatBytes(eventBytes));
  return { type, data, livemode };
}
