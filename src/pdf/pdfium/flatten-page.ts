import type { OpenDocument } from './with-document.js';
import { withPage } from './with-page.js';

/** Makes form values and written notes part of the page, in memory only, so that they are read with its text. */
export function flattenPage(document: OpenDocument, number: number): void {
  withPage(document, number, ({ api, handle }) => {
    if (api.FPDFPage_GetAnnotCount(handle) > 0) api.FPDFPage_Flatten(handle, 0);
  });
}
