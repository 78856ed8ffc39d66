import { type DataByType, eventType } from '../webhooks/index.js';
import { erasureData, noCounts } from './schemas.js';

export const erasureEventTypes = [
  eventType({
    type: 'erasure.completed',
    description: 'An erasure has ended. It holds ids and counts, and no personal data.',
    schema: erasureData,
    sample: {
      id: 'era_sample',
      object: 'erasure',
      status: 'completed',
      livemode: false,
      subject: 'metadata',
      subject_id: null,
      counts: { ...noCounts(), jobs: 5, documents: 2, events: 7 },
      created_at: '2030-01-31T09:00:00.000Z',
      finished_at: '2030-01-31T09:00:00.250Z',
    },
  }),
];

declare module '../webhooks/event-types.js' {
  interface EventCatalogue extends DataByType<typeof erasureEventTypes> {}
}
