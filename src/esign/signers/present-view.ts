import { isoTime } from '../../platform/clock.js';
import type { Context } from '../context.js';
import { phaseOf } from '../end-request.js';
import type { SignerFile, SignerView } from '../schemas.js';
import { textIn } from '../sealing/collect-marks.js';
import { fieldsOf, loadPageSizes } from '../stored-request.js';
import { CONSENT, COPY_LASTS } from '../wording.js';
import type { Visit } from './answer-request.js';
import { sendsMail } from './ask-next-signers.js';

export function offeredFiles({ request, now }: Visit): SignerFile[] {
  const phase = phaseOf(request, now);
  if (phase === 'open' || phase === 'sealing') return ['original'];
  return phase === 'completed' && now < (request.finished_at as number) + COPY_LASTS ? ['signed', 'certificate'] : [];
}

export async function presentView(context: Context, visit: Visit): Promise<SignerView> {
  const { request, signer, now } = visit;
  const phase = phaseOf(request, now);
  const state = phase === 'open' && signer.status === 'signed' ? 'signed' : phase;
  const signedBefore = state === 'open' ? request.signers.filter(({ status }) => status === 'signed') : [];
  return {
    state,
    livemode: request.livemode === 1,
    title: request.title,
    sender: request.sender_name,
    message: state === 'open' ? request.message : null,
    // Another signer's reason was written for the sender.
    reason: state === 'voided' || signer.status === 'declined' ? request.reason : null,
    expires_at: isoTime(request.expires_at),
    signer: { name: signer.name, email: signer.email, fields: fieldsOf(signer) },
    consent: CONSENT,
    pages: state === 'open' ? await loadPageSizes(context.database, request.id) : [],
    filled: signedBefore.flatMap((other) => fieldsOf(other).map((field) => ({ ...field, text: textIn(field, other) }))),
    files: offeredFiles(visit),
    mails_copy: sendsMail(context, request),
  };
}
