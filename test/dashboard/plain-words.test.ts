import { expect, it } from 'vitest';
import { explainJobError, inPlainWords } from '../../src/dashboard/jobs/plain-words.js';
import { passwordError } from '../../src/pdf/password-error.js';
import { modelAdvice } from '../../src/pdf/tools/extract/ocr/installed-models.js';

it.each([
  [passwordError('a.pdf', undefined).message, '"a.pdf" needs a password. Run the tool again, and enter it.'],
  [
    'Choose a lower "dpi", or set "strict" to false to go on regardless.',
    'Choose a lower “DPI”, or set “Strict” to “No” to go on regardless.',
  ],
  ['Use the kind "ocr" first.', 'Use the kind “OCR” first.'],
  ['Set "attachments": true to give them to every part.', 'Set “Attachments” to “Yes” to give them to every part.'],
  ['Leave that page out, or set "layer" to "over".', 'Leave that page out, or set “Layer” to “Over”.'],
  [
    'options.ranges.1 asks for "9", but "a.pdf" has 3 pages.',
    'Entry 2 of “Ranges” asks for "9", but "a.pdf" has 3 pages.',
  ],
  ['Use pdfa-2b. Or put flatten before archive.', 'Use “PDF/A-2b”. Or put “Flatten” before “Archive”.'],
  ['then[0].inputs[1]: it was deleted before the job ran.', 'One of its files was deleted before the job ran.'],
  ['inputs[0]: "a.pdf" could not be fetched.', 'File 1: "a.pdf" could not be fetched.'],
  ['then[0].inputs[2]: "a.pdf" could not be fetched.', 'File 3 of step 2: "a.pdf" could not be fetched.'],
  [
    'Or set "keep_office_password" to false in the convert tool, and then protect the PDF.',
    'Or set “Keep office password” to “No” in the “Convert” tool, and then protect the PDF.',
  ],
  ['A timer would change it. To wait for that, set wait_for.', 'A timer would change it.'],
  ['A script threw "x". Correct it, or change fail_on.', 'A script threw "x". Correct it.'],
  [`Choose from eng, or add it: ${modelAdvice('fra')}.`, 'Choose from eng, or ask whoever runs this server to add it.'],
  ['"5" disk.pdf" is damaged. Send a complete PDF.', '"5" disk.pdf" is damaged. Use a complete PDF.'],
])('rewords: %s', (message, plain) => {
  expect(inPlainWords(message)).toBe(plain);
});

it.each([
  'The text "Send a cheque, or set strict to false" falls off the page.',
  'https://example.com/wait_for/options.pages was not loaded: it answered 404.',
  'Line 2 uses "dpi", which the data lacks. Send it, or add |default.',
])("leaves the user's own words alone: %s", (message) => {
  expect(inPlainWords(message, 'render')).toBe(message);
});

it('offers “Strict” only for a tool whose form has it', () => {
  const error = { code: 'content_clipped', message: 'Move it, or set strict to false to print the document as it is.' };
  const job = { tool: 'render', steps: ['render', 'convert'] };
  expect(explainJobError({ ...error, step: 0 }, job)).toBe('Move it.');
  expect(explainJobError({ ...error, step: 1 }, job)).toBe(
    'Move it, or set “Strict” to “No” to print the document as it is.',
  );
});
