import type { Transaction } from '../../platform/database/index.js';
import type { Context } from '../context.js';
import { type StoredRequest, updateSigner } from '../stored-request.js';
import type { RequestRow } from '../tables.js';
import { invitationMail } from '../write-mails.js';
import { newToken, signUrl } from './tokens.js';

/** Never in test mode, or a test key would be a way to write to anyone in the operator's name. */
export const sendsMail = ({ mail }: Context, request: RequestRow): boolean => mail.enabled && request.livemode === 1;

/** Gives the next group their links, unless someone who has been asked has yet to sign. */
export async function askNextSigners(
  context: Context,
  tx: Transaction,
  request: StoredRequest,
  now: number,
): Promise<void> {
  const unsigned = request.signers.filter(({ status }) => status !== 'signed');
  const turn = Math.min(...unsigned.map((signer) => signer.turn));
  for (const signer of unsigned) {
    if (signer.turn !== turn || signer.status !== 'waiting') continue;
    const token = newToken(context);
    const invitation = invitationMail(request, signer, signUrl(context, { ...signer, ...token }));
    const invitation_id = sendsMail(context, request)
      ? await context.mail.enqueue(tx, request.account_id, invitation)
      : null;
    await updateSigner(tx, signer, { ...token, status: 'pending', asked_at: now, invitation_id });
  }
}
