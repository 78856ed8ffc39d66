import type { z } from 'zod';
import { ApiError, invalid } from '../../platform/api-error.js';
import type { Transaction } from '../../platform/database/index.js';
import { type Context, EXPIRE_TASK, SEAL_TASK } from '../context.js';
import { closeRequest, phaseOf, requireOpen } from '../end-request.js';
import { announce } from '../present-request.js';
import type { signBody } from '../schemas.js';
import { claimOf, fieldsOf, loadRequest, type StoredRequest, updateRequest, updateSigner } from '../stored-request.js';
import type { SignerRow } from '../tables.js';
import { askNextSigners } from './ask-next-signers.js';
import { checkValues } from './check-values.js';
import { readDrawing } from './read-drawing.js';
import type { TokenHolder } from './tokens.js';

/** Someone with a valid link, and where they call from. */
export type Visitor = TokenHolder & { address: string | null; userAgent: string | null };

export interface Visit {
  request: StoredRequest;
  signer: SignerRow;
  now: number;
}

export function visitOf({ clock }: Context, request: StoredRequest, { signerId }: TokenHolder): Visit {
  return { request, signer: request.signers.find(({ id }) => id === signerId) as SignerRow, now: clock.now() };
}

function underLock(
  context: Context,
  visitor: Visitor,
  act: (tx: Transaction, visit: Visit) => Promise<void>,
): Promise<void> {
  return context.database.write(visitor.accountId, async (tx) =>
    act(tx, visitOf(context, await loadRequest(tx, visitor.requestId), visitor)),
  );
}

function requireTurn({ request, signer, now }: Visit): void {
  if (signer.status === 'signed') throw new ApiError(409, 'already_signed', 'You have signed this document already.');
  requireOpen(request, now);
}

const answerBy = ({ address, userAgent }: Visitor, now: number): Partial<SignerRow> => ({
  answered_at: now,
  answered_from: address,
  user_agent: userAgent,
});

export function recordView(context: Context, visitor: Visitor): Promise<void> {
  return underLock(context, visitor, async (tx, { request, signer, now }) => {
    if (signer.viewed_at !== null || signer.status !== 'pending' || phaseOf(request, now) !== 'open') return;
    await updateSigner(tx, signer, { viewed_at: now, viewed_from: visitor.address });
    await announce(context, tx, 'signature.viewed', request, signer);
  });
}

export async function sign(context: Context, visitor: Visitor, body: z.output<typeof signBody>): Promise<void> {
  const { database, files, tasks, mail } = context;
  // Also before the lock, so that a spent link cannot make us decode and store images.
  const early = visitOf(context, await loadRequest(database, visitor.requestId), visitor);
  requireTurn(early);
  if ((body.typed_name === undefined) === (body.image === undefined)) {
    throw invalid('body', 'must have either typed_name or image.');
  }
  const text_values = JSON.stringify(checkValues(fieldsOf(early.signer), body.values));
  const decode = (given: string): Promise<Uint8Array> =>
    context.drawingQueue({ claim: claimOf(early.request) }, () => readDrawing(given));
  const image = body.image === undefined ? null : await files.put(await decode(body.image));
  const signature = { typed_name: body.typed_name ?? null, image_key: image?.key ?? null, text_values };

  await underLock(context, visitor, async (tx, visit) => {
    requireTurn(visit);
    const { request, signer, now } = visit;
    if (image) await files.keep(tx, [image.key]);
    await updateSigner(tx, signer, { status: 'signed', ...answerBy(visitor, now), ...signature });
    if (signer.invitation_id) await mail.cancel(tx, [signer.invitation_id]);
    await askNextSigners(context, tx, request, now);
    await announce(context, tx, 'signature.signed', request, signer);
    if (request.signers.some(({ status }) => status !== 'signed')) return;
    await updateRequest(tx, request, { all_signed_at: now });
    await tasks.drop(tx, EXPIRE_TASK, [request.id]);
    await tasks.schedule(tx, [{ kind: SEAL_TASK, subjectId: request.id, ...claimOf(request) }]);
  });
}

export function decline(context: Context, visitor: Visitor, reason: string): Promise<void> {
  return underLock(context, visitor, async (tx, visit) => {
    requireTurn(visit);
    const { request, signer, now } = visit;
    await updateSigner(tx, signer, { status: 'declined', ...answerBy(visitor, now) });
    await closeRequest(context, tx, request, { status: 'declined', reason, finished_at: now }, signer);
  });
}
