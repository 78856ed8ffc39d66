import { notFound } from '../platform/api-error.js';
import type { Owner } from '../platform/http/api.js';
import { dataOf, findDocumentRow } from './find-document.js';
import type { Library } from './library.js';

export async function deleteDocument(library: Library, owner: Owner, id: string): Promise<void> {
  const { database, files, webhooks } = library;
  const key = await database.write(owner.accountId, async (tx) => {
    const row = await findDocumentRow(tx, owner, id);
    if (!row) throw notFound('document', id);
    await tx.db.deleteFrom('documents').where('id', '=', id).execute();
    await files.discard(tx, [row.file_key]);
    await webhooks.publish(tx, owner, [{ type: 'document.deleted', data: dataOf(row) }]);
    return row.file_key;
  });
  // So that the bytes are gone by the time we answer. Should this fail, the store logs it and its sweep removes them.
  await files.abandon([key]).catch(() => {});
}
