import type { Message } from '../mail/index.js';
import { DAY } from '../platform/clock.js';
import { downloadOf } from './stored-request.js';
import type { RequestRow, SignerRow } from './tables.js';
import { COPY_LASTS, readableTime } from './wording.js';

/** Encoded, this stays under the 10 MB that many mail servers allow. */
const MAX_ATTACHED_BYTES = 7_000_000;

const addresses = (request: RequestRow, { name, email }: SignerRow): Pick<Message, 'to' | 'replyTo'> => ({
  to: { name, address: email },
  replyTo: request.sender_email ?? undefined,
});

export function invitationMail(request: RequestRow, signer: SignerRow, url: string): Message {
  const { title, message, sender_name: sender } = request;
  return {
    ...addresses(request, signer),
    subject: `Please sign: ${title}`,
    parts: [
      { text: `Hello ${signer.name},` },
      { text: `${sender ? `${sender} asks you` : 'You are asked'} to sign “${title}”.` },
      ...(message ? [{ quote: message }] : []),
      { button: 'Read and sign', url },
      {
        note: `The link works until ${readableTime(request.expires_at)}. Do not forward it: whoever has it can sign in your name.`,
      },
    ],
  };
}

export function copyMail(request: RequestRow, signer: SignerRow, url: string): Message {
  const files = (['signed', 'certificate'] as const).flatMap((kind) => downloadOf(request, kind) ?? []);
  const fits = files.reduce((sum, { size }) => sum + size, 0) <= MAX_ATTACHED_BYTES;
  const where = fits ? 'are attached' : 'are too large to attach';
  return {
    ...addresses(request, signer),
    subject: `Signed: ${request.title}`,
    parts: [
      { text: `Hello ${signer.name},` },
      { text: `Everyone has signed “${request.title}”. The signed document and its certificate ${where}.` },
      { button: 'Download your copy', url },
      { note: `The link works for ${COPY_LASTS / DAY} days, so keep the files.` },
    ],
    attachments: fits ? files.map(({ name, key }) => ({ name, key })) : [],
  };
}
