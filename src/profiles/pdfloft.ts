import { isoTime, unixSeconds } from '../platform/clock.js';
import type { Profile } from '../webhooks/index.js';
import {
  commonRules,
  type FailedJob,
  hexSignature,
  jobOrItemCompleted,
  jobOrItemFailed,
  type SucceededJob,
} from './common.js';
import { mapEvents } from './map-events.js';
import { pdfloftSignatures } from './pdfloft-signatures.js';
import { type DataOf, pdfloftData } from './schemas.js';

type DocumentFacts = DataOf<typeof pdfloftData>['document.created'];

const documentFacts = ({ id, size, pages }: DocumentFacts): DocumentFacts => ({ id, size, pages });

/** PDF Loft's format. Its bodies hold no link, file name or storage key, so each picks its fields one by one. */
export const pdfloftProfile: Profile = {
  ...commonRules,
  name: 'pdfloft',
  timeoutSeconds: 10,
  retrySchedule: [30, 120, 600, 1800, 7200, 21_600, 43_200],
  showsSecretAgain: false,
  bareTest: 'job.completed',
  switchesOff: ({ failuresInARow }) => failuresInARow >= 20,

  headerNames: [
    'pdfloft-event-id',
    'pdfloft-timestamp',
    'pdfloft-signature',
    'pdfloft-delivery-attempt',
    'pdfloft-replay',
  ],
  sign: (attempt) => `v1=${hexSignature(attempt, `${unixSeconds(attempt.sentAt)}.`)}`,
  headers: (attempt, signature) => ({
    'PDFLoft-Event-Id': attempt.eventId,
    'PDFLoft-Timestamp': unixSeconds(attempt.sentAt),
    'PDFLoft-Signature': signature,
    'PDFLoft-Delivery-Attempt': String(attempt.number),
    ...(attempt.replay && { 'PDFLoft-Replay': 'true' }),
  }),

  ...mapEvents(
    pdfloftData,
    {
      'job.completed': {
        description: 'A job or a batch item succeeded. Read it for the links to its outputs.',
        from: jobOrItemCompleted,
        data: ({ id, tool, results }: SucceededJob) => ({ id, tool, status: 'succeeded' as const, results }),
      },
      'job.failed': {
        description: 'A job or a batch item failed.',
        from: jobOrItemFailed,
        data: ({ id, tool, results, error }: FailedJob) => ({
          id,
          tool,
          status: 'failed' as const,
          results,
          error: error.code,
        }),
      },
      'document.created': {
        description: 'A document was added to the library.',
        from: ['document.created'],
        data: documentFacts,
      },
      'document.deleted': { description: 'A document was deleted.', from: ['document.deleted'], data: documentFacts },
      ...pdfloftSignatures,
    },
    ({ id, createdAt }, type, data) => ({ id, type, createdAt: isoTime(createdAt), data }),
  ),
};
