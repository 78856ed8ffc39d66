import { ApiError, notFound } from '../../platform/api-error.js';
import { SECOND } from '../../platform/clock.js';
import { claimFor } from '../../platform/fair-share.js';
import type { Owner } from '../../platform/http/api.js';
import { WorkError } from '../../platform/work-error.js';
import type { Context } from '../context.js';
import { putHashed } from '../put-hashed.js';
import type { KeptFile, PageSize } from '../stored-request.js';

export interface FrozenDocument {
  name: string;
  file: KeptFile;
  pages: PageSize[];
}

const refusal = (code: string, problem: string): ApiError => new ApiError(422, code, `document_id: ${problem}`);

/** Makes the request's own copy of a document that can be signed. */
export async function freezeDocument(context: Context, owner: Owner, id: string): Promise<FrozenDocument> {
  const { documents, database, files, inspector, limits } = context;
  const document = await documents.findDocument(database, owner, id);
  if (!document) throw notFound('document', id, 'document_id');
  const { name } = document;
  if (document.contentType !== 'application/pdf') {
    throw refusal('not_a_pdf', `"${name}" is not a PDF. Run the convert tool on it first.`);
  }

  let borrowed: Awaited<ReturnType<typeof files.borrow>> | undefined;
  try {
    borrowed = await files.borrow(document.key);
    const { path } = borrowed;
    const limit = { timeoutMs: limits.jobSeconds * SECOND, claim: claimFor(owner, { bulk: true }) };
    const { data, dispose } = await inspector.run({ tool: 'inspect', inputs: [{ name, path }] }, limit);
    await dispose();
    if (data.signed) {
      const advice = 'Drawing signatures in would break it. Send the document as it was before it was signed.';
      throw refusal('already_signed', `"${name}" has a digital signature. ${advice}`);
    }
    return { name, pages: data.pageSizes, file: await putHashed(files, path) };
  } catch (error) {
    if (!(await documents.findDocument(database, owner, id))) throw notFound('document', id, 'document_id');
    if (!(error instanceof WorkError)) throw error;
    if (error.code !== 'password_required') throw refusal(error.code, error.message);
    throw refusal(error.code, `"${name}" needs a password to be opened. Run the unlock tool on it first.`);
  } finally {
    await borrowed?.release();
  }
}
