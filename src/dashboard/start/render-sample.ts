import { Webhook } from 'standardwebhooks';
import type { JobOutput } from '../../client/index.js';
import { testApi } from '../api/client.js';
import { explainJobError } from '../jobs/plain-words.js';
import { invoiceData, invoiceTwig } from './sample-invoice.js';

export interface Sample {
  pdf: JobOutput;
  secret: string;
  headers: Record<string, string>;
  body: string;
}

/** Runs a real job in test mode, and signs its real event here as the server would for an endpoint. */
export async function renderSample(): Promise<Sample> {
  const after = await testApi.events.lastId();
  const options = { twig: invoiceTwig, data: invoiceData, format: 'A5', landscape: true, filename: 'invoice-1042' };
  const job = await testApi.jobs.run({ tool: 'render', options });
  if (job.error) throw new Error(explainJobError(job.error, job));

  for await (const { id, type, body } of testApi.events.follow(
    { after, as: 'text' },
    { signal: AbortSignal.timeout(30_000) },
  )) {
    if (type !== 'job.completed' || JSON.parse(body).data.id !== job.id) continue;
    const secret = `whsec_${btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(32))))}`;
    const now = new Date();
    const headers = {
      'content-type': 'application/json',
      'webhook-id': id,
      'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
      'webhook-signature': new Webhook(secret).sign(id, now, body),
    };
    return { pdf: job.outputs[0] as JobOutput, secret, headers, body };
  }
  throw new Error("The job's event was not found.");
}
