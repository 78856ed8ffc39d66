import type { BodyLinks, Profile } from '../webhooks/index.js';
import {
  commonRules,
  type FailedJob,
  hexSignature,
  jobOrItemCompleted,
  jobOrItemFailed,
  ping,
  type SucceededJob,
  sampleOfTool,
  wholeSecondTime,
} from './common.js';
import { type Mapping, mapEvents } from './map-events.js';
import { type DataOf, pdfstorkData } from './schemas.js';

type Data = DataOf<typeof pdfstorkData>;

const file = ({ id, outputs: [first] }: SucceededJob, links: BodyLinks): Data['pdf.merge'] => ({
  filename: first.name,
  size: first.size,
  pdf_url: links.sign(id, 0, links.expiresAt),
  pdf_url_expires_at: wholeSecondTime(links.expiresAt),
});

/** Our account events have pdfstork's names and fields already. It leaves out what we give as null. */
const accountEvent = <Name extends keyof Data>(
  name: Name,
  description: string,
): Mapping<Record<string, unknown>, Data[Name]> => ({
  description,
  from: [name],
  data: (source) =>
    Object.fromEntries(
      Object.keys(pdfstorkData[name].shape).map((key) => [key, source[key] ?? undefined]),
    ) as Data[Name],
});

/** pdfstork's format. Its signature covers the body alone, and not the timestamp. */
export const pdfstorkProfile: Profile = {
  ...commonRules,
  name: 'pdfstork',
  timeoutSeconds: 10,
  retrySchedule: [10, 60, 300],
  showsSecretAgain: true,
  carriesLinks: true,
  bareTest: 'ping',

  headerNames: [
    'x-webhook-signature',
    'x-webhook-event',
    'x-webhook-timestamp',
    'x-webhook-delivery',
    'x-webhook-attempt',
  ],
  sign: hexSignature,
  headers: (attempt, signature) => ({
    'X-Webhook-Signature': signature,
    'X-Webhook-Event': attempt.eventName,
    'X-Webhook-Timestamp': wholeSecondTime(attempt.sentAt),
    'X-Webhook-Delivery': attempt.deliveryId,
    'X-Webhook-Attempt': String(attempt.number),
  }),

  ...mapEvents(
    pdfstorkData,
    {
      'pdf.created': {
        description: 'A render succeeded, alone or in a batch.',
        from: jobOrItemCompleted,
        when: ({ tool }: SucceededJob) => tool === 'render',
        data: (job: SucceededJob, links) => ({
          template_id: job.template_id,
          template_name: job.template_name,
          ...file(job, links),
        }),
      },
      'pdf.failed': {
        description: 'A render or a merge failed, alone or in a batch.',
        from: jobOrItemFailed,
        when: ({ tool }: FailedJob) => tool === 'render' || tool === 'merge',
        data: ({ template_id, template_name, error: { message, part, line } }: FailedJob) => ({
          template_id,
          template_name,
          error: message,
          part,
          line,
        }),
      },
      'pdf.merge': {
        description: 'A merge succeeded, alone or in a batch.',
        from: jobOrItemCompleted,
        when: ({ tool }: SucceededJob) => tool === 'merge',
        data: (job: SucceededJob, links) => ({ template_ids: job.template_ids, ...file(job, links) }),
        sample: { ...sampleOfTool('merge'), template_ids: [1, 2] },
      },
      'quota.warning': accountEvent('quota.warning', "The month's usage passed a warning threshold."),
      'pack.warning': accountEvent('pack.warning', 'A credit pack passed a warning threshold of use.'),
      'welcome_pack.granted': accountEvent('welcome_pack.granted', 'The account was given its welcome credits.'),
      'quota.exhausted': accountEvent('quota.exhausted', "The month's quota is used up; packs pay from here on."),
      'subscription.past_due': {
        description: 'A payment is overdue.',
        from: ['subscription.past_due'],
        data: ({ grace_ends_at, manage_url }: { grace_ends_at: string; manage_url?: string | null }) => ({
          grace_ends_at: wholeSecondTime(Date.parse(grace_ends_at)),
          manage_url: manage_url ?? undefined,
        }),
      },
      ping,
    },
    ({ createdAt }, event, data) => ({ event, timestamp: wholeSecondTime(createdAt), data }),
  ),
};
