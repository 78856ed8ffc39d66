import type { FastifyRequest } from 'fastify';
import type { Transaction } from '../../platform/database/index.js';
import { createOnce, idempotencyKeyOf } from '../../platform/http/create-once.js';
import type { JobContext } from '../context.js';

interface Acceptance<Checked, Answer> {
  checking: Promise<Checked>;
  store(tx: Transaction, checked: Checked): Promise<Answer>;
  /** Stands for a body that is not JSON. */
  content?: string | undefined;
}

/**
 * Waits for the checks outside the transaction, but keeps their refusal until it is known that the call is no repeat.
 * So a repeat gets the first answer even when its template or document has since been deleted.
 */
export async function acceptOnce<Checked, Answer extends object>(
  context: JobContext,
  request: FastifyRequest,
  { checking, store, content }: Acceptance<Checked, Answer>,
): Promise<Answer> {
  await checking.catch((refusal: unknown) => {
    if (idempotencyKeyOf(request) === undefined) throw refusal;
  });
  return createOnce(context, request, async (tx) => store(tx, await checking), { content });
}
