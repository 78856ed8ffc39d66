import { createHmac, randomBytes, randomUUID } from 'node:crypto';
import { Pool } from 'undici';

export const envelope = (type, dataText) => {
  const id = `evt_${randomUUID()}`;
  return {
    id,
    body: `{"id":"${id}","type":"${type}","timestamp":"${new Date().toISOString()}","livemode":true,"data":${dataText}}`,
  };
};

/** Sends as Standard Webhooks, through undici's fastest interface, as Paperhook does. */
export function signedPoster(url) {
  const pool = new Pool(url);
  const key = randomBytes(32);
  return ({ id, body }) =>
    new Promise((resolve, reject) => {
      const bytes = Buffer.from(body);
      const timestamp = String(Math.floor(Date.now() / 1000));
      const signature = createHmac('sha256', key).update(`${id}.${timestamp}.`).update(bytes).digest('base64');
      const headers = {
        'content-type': 'application/json',
        'webhook-id': id,
        'webhook-timestamp': timestamp,
        'webhook-signature': `v1,${signature}`,
      };
      pool.dispatch(
        { method: 'POST', path: '/', headers, body: bytes },
        {
          onRequestStart() {},
          onResponseStart: (_, status) => status >= 300 && reject(new Error(`Answered ${status}`)),
          onResponseEnd: () => resolve(),
          onResponseError: (_, error) => reject(error),
        },
      );
    });
}
