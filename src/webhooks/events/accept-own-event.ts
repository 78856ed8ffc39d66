import { ApiError, formatBytes, tooLarge } from '../../platform/api-error.js';
import type { Owner } from '../../platform/http/api.js';
import { memberText } from '../../platform/json-text.js';
import { type Engine, isOwnType } from '../engine.js';
import type { NewEvent } from './publish-events.js';

/** Turns the text of a valid `{type, data}` into an event. `at` goes before a field's name in a refusal. */
export function acceptOwnEvent(engine: Engine, { livemode }: Owner, type: string, text: string, at: string): NewEvent {
  if (!isOwnType(engine, type)) {
    const reserved = [...engine.reservedPrefixes].join(', ');
    throw new ApiError(
      422,
      'reserved_event_type',
      `${at}type: ${type} is reserved for built-in events. Start with a word other than ${reserved}.`,
    );
  }
  const data = memberText(text, 'data') as string;
  const { eventBytes } = engine.limits;
  if (Buffer.byteLength(data) > eventBytes) throw tooLarge(`${at}data`, formatBytes(eventBytes));
  return { type, data, livemode };
}
