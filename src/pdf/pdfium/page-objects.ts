import { type Matrix, multiply } from '../edit/document/page-geometry.js';
import { floatsOut } from './load-pdfium.js';
import type { OpenPage } from './with-page.js';

const types = { text: 1, path: 2, image: 3, form: 5 };

/** Each object of one type on a page, those inside form objects too, with the matrix that places it in `outer`'s space. */
export function* pageObjects(
  page: OpenPage,
  type: 'text' | 'path' | 'image',
  outer: Matrix = [1, 0, 0, 1, 0, 0],
  form?: number,
): Generator<{ object: number; matrix: Matrix }> {
  const { api, handle } = page;
  const count = form ? api.FPDFFormObj_CountObjects(form) : api.FPDFPage_CountObjects(handle);
  for (let index = 0; index < count; index++) {
    const object = form ? api.FPDFFormObj_GetObject(form, index) : api.FPDFPage_GetObject(handle, index);
    const found = api.FPDFPageObj_GetType(object);
    if (found !== types[type] && found !== types.form) continue;
    api.FPDFPageObj_GetMatrix(object, api.out);
    const [a = 1, b = 0, c = 0, d = 1, e = 0, f = 0] = floatsOut(api);
    const matrix = multiply([a, b, c, d, e, f], outer);
    if (found === types.form) yield* pageObjects(page, type, matrix, object);
    else yield { object, matrix };
  }
}
