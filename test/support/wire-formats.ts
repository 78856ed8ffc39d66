import { createHmac } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import { jobEventTypes } from '../../src/jobs/index.js';
import type { Received } from './receiver.js';
import type { startTestApp } from './test-app.js';

export const profileNames = ['standard', 'pdfloft', 'uvpdf', 'pdfbase', 'pdfstork'] as const;
export const compatibleNames = profileNames.slice(1);

const hex = (secret: string, text: string) => createHmac('sha256', secret).update(text).digest('hex');

/** Each profile's signature header as a receiver would work it out. It shares no code with the signer. */
export function signatureHeader(profile: string, secret: string, { text, json, at }: Received) {
  const seconds = Math.floor(at / 1000);
  switch (profile) {
    case 'standard':
      return { 'webhook-signature': new Webhook(secret).sign(json.id, new Date(at), text) };
    case 'pdfloft':
      return { 'pdfloft-signature': `v1=${hex(secret, `${seconds}.${text}`)}` };
    case 'pdfstork':
      return { 'x-webhook-signature': hex(secret, text) };
    default:
      return { [`${profile}-signature`]: `t=${seconds},v1=${hex(secret, `${seconds}.${text}`)}` };
  }
}

/** Publishes the sample of a job or batch event as a real one, which unlike a test is routed and retried. */
export async function publishSample(
  { app }: Awaited<ReturnType<typeof startTestApp>>,
  type = 'job.completed',
  { livemode = true, ...changes }: Record<string, unknown> = {},
) {
  const { sample } = jobEventTypes.find((eventType) => eventType.type === type);
  const [id] = await app.platform.database.write(app.firstAccountId, (tx) =>
    app.webhooks.publish(tx, { accountId: app.firstAccountId, livemode }, [{ type, data: { ...sample, ...changes } }]),
  );
  return id;
}
