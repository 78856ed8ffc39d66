import type { FastifyRequest } from 'fastify';
import type { z } from 'zod';
import { findAccount } from '../../accounts/index.js';
import { ApiError, invalid, tooLarge } from '../../platform/api-error.js';
import { DAY } from '../../platform/clock.js';
import type { Transaction } from '../../platform/database/index.js';
import { type Owner, ownerColumns } from '../../platform/http/api.js';
import { createOnce } from '../../platform/http/create-once.js';
import { newId } from '../../platform/new-id.js';
import { type Context, EXPIRE_TASK } from '../context.js';
import { announce, presentRequest } from '../present-request.js';
import type { createBody, SignatureRequest } from '../schemas.js';
import { addedPageCount } from '../sealing/signature-page.js';
import { askNextSigners } from '../signers/ask-next-signers.js';
import { loadRequest } from '../stored-request.js';
import { checkFields } from './check-fields.js';
import { type FrozenDocument, freezeDocument } from './freeze-document.js';

type Body = z.output<typeof createBody>;

const DEFAULT_LIFE = 30 * DAY;
/** RFC 3339 cannot write this time or any later one in UTC. */
const YEAR_10000 = Date.UTC(10_000, 0);
/** What the first account is called until its owner names it, which would mean nothing to a signer. */
const UNNAMED = 'Default';

export async function createRequest(context: Context, call: FastifyRequest, body: Body): Promise<SignatureRequest> {
  const noBrowser = context.worksHere && context.renderer.unavailableReason();
  if (noBrowser) throw new ApiError(503, 'renderer_unavailable', `Signatures are drawn by a browser. ${noBrowser}`);
  const frozen = await freezeDocument(context, call.caller, body.document_id).catch((error: Error) => error);
  try {
    return await createOnce(context, call, (tx) => {
      // Only here, so that a repeated call gets its first answer though the document has been deleted since.
      if (frozen instanceof Error) throw frozen;
      return storeRequest(context, tx, call.caller, body, frozen);
    });
  } finally {
    if (!(frozen instanceof Error)) await context.files.abandon([frozen.file.key]).catch(() => {});
  }
}

async function storeRequest(
  context: Context,
  tx: Transaction,
  owner: Owner,
  body: Body,
  { name, file, pages }: FrozenDocument,
): Promise<SignatureRequest> {
  const { clock, files, tasks, limits } = context;
  const now = clock.now();
  const expires_at = body.expires_at ? Date.parse(body.expires_at) : now + DEFAULT_LIFE;
  if (expires_at <= now) throw invalid('expires_at', 'must be in the future.');
  if (expires_at >= YEAR_10000) throw invalid('expires_at', 'must be before the year 10000 in UTC.');
  if (pages.length + addedPageCount(body.signers.map(({ fields }) => fields)) > limits.pages) {
    throw tooLarge('document_id', `${limits.pages} pages, with those added for signatures`);
  }

  const id = newId('sig');
  const signers = body.signers.map(({ name, email, order, fields }, index) => ({
    id: newId('sgr'),
    request_id: id,
    name,
    email,
    turn: order,
    status: 'waiting' as const,
    fields: JSON.stringify(checkFields(fields, pages, `signers[${index}].fields`)),
  }));
  const account = await findAccount(tx, owner.accountId);
  await files.keep(tx, [file.key]);
  await tx.insertMany('signature_requests', [
    {
      id,
      ...ownerColumns(owner),
      status: 'pending',
      title: body.title ?? name,
      message: body.message || null,
      sender_name: account.name === UNNAMED ? account.email : account.name,
      sender_email: account.email,
      document_id: body.document_id,
      document_name: name,
      document_sha256: file.sha256,
      files: JSON.stringify({ original: file }),
      created_at: now,
      expires_at,
      sealing_failures: 0,
    },
  ]);
  await tx.insertMany('signers', signers);
  await tx.insertMany('signature_pages', [{ id, sizes: JSON.stringify(pages) }]);
  await tasks.schedule(tx, [{ kind: EXPIRE_TASK, subjectId: id, accountId: owner.accountId, runAt: expires_at }]);

  const request = await loadRequest(tx, id);
  await askNextSigners(context, tx, request, now);
  await announce(context, tx, 'signature.request_sent', request);
  return presentRequest(context, tx, request);
}
