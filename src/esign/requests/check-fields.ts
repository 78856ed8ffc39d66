import type { z } from 'zod';
import { invalid } from '../../platform/api-error.js';
import { type createBody, MAX_TEXT_LENGTH, type SignatureField } from '../schemas.js';
import type { PageSize } from '../stored-request.js';

type NewField = z.output<typeof createBody>['signers'][number]['fields'][number];

/** People round A4's 595.28 by 841.89 points either way. */
const TOLERANCE = 1;
/** The room that a character takes at 5 points, the smallest size that is still legible. */
const CHARACTER = { width: 2.75, height: 6.25 };

/** Refuses a field that is off its page, and fills in what a text field leaves out. `at` is the list's path. */
export function checkFields(fields: NewField[], pages: PageSize[], at: string): SignatureField[] {
  const names = new Set<string>();
  return fields.map(({ name: given, required, ...box }, index) => {
    const path = `${at}[${index}]`;
    const page = pages[box.page - 1];
    if (!page) throw invalid(`${path}.page`, `is ${box.page}, but the document ends at page ${pages.length}.`);
    if (box.x + box.width > page.width + TOLERANCE || box.y + box.height > page.height + TOLERANCE) {
      const size = `${Math.round(page.width)} wide and ${Math.round(page.height)} high`;
      throw invalid(path, `reaches past page ${box.page}, which is ${size}. Measure in points from its top left.`);
    }
    if (box.type !== 'text') return box;

    const name = given ?? `Text ${names.size + 1}`;
    if (names.has(name) || name in Object.prototype)
      throw invalid(`${path}.name`, `"${name}" is taken. Choose another.`);
    names.add(name);
    const room = Math.floor(box.width / CHARACTER.width) * Math.floor(box.height / CHARACTER.height);
    return { ...box, name, required: required ?? true, max_length: Math.min(room, MAX_TEXT_LENGTH) };
  });
}
