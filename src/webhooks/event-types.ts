import { z } from 'zod';
import type { EventType } from './profile.js';

export const disabledReason = z
  .enum(['paused', 'gone', 'failing'])
  .describe('`paused` by its owner, `gone` after a 410, or `failing` for as long as its profile allows');

export const engineEventTypes: EventType[] = [
  {
    type: 'endpoint.disabled',
    description: "Another of the account's endpoints was switched off because it kept failing.",
    schema: z.object({ id: z.string(), name: z.string().nullable(), disabled_reason: disabledReason }),
    sample: { id: 'we_sample', name: 'Billing', disabled_reason: 'failing' },
  },
  { type: 'ping', description: 'A test.', schema: z.object({}), sample: {} },
];
