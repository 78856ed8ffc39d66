import { expect, test } from 'vitest';
import { buildReport } from '../../../test/support/build-pdf.js';
import { pdfInfo, pdfText, qpdf, qpdfJson, qpdfProblems } from '../../../test/support/pdf-judges.js';
import { setUpTools } from '../../../test/support/pdf-tools.js';

const { run } = setUpTools();
const report = buildReport('Secret');
const ciphers = [
  ['RC4 of 40 bits', ['40'], []],
  ['RC4 of 128 bits', ['128', '--use-aes=n'], []],
  ['AES-128', ['128', '--use-aes=y'], ['--object-streams=generate']],
  ['AES-256', ['256'], ['--object-streams=generate']],
];

test.each(ciphers)('a file under %s needs its user password, if it has one', async (_, cipher, layout) => {
  const lock = (user) =>
    qpdf(report, ['--allow-weak-crypto', ...layout, '--encrypt', user, 'owner', ...cipher, '--'], ['-']);
  const open = (bytes, password) => run('merge', [{ name: 'locked.pdf', bytes, password }]);
  const locked = lock('pässword');
  const named = expect.stringContaining('"locked.pdf"');
  await expect(open(locked)).rejects.toMatchObject({ code: 'password_required', message: named });
  await expect(open(locked, 'guess')).rejects.toMatchObject({ code: 'wrong_password', message: named });
  for (const { pdf, warnings } of [await open(locked, 'pässword'), await open(locked, 'owner'), await open(lock(''))]) {
    expect(pdfText(pdf)).toBe(pdfText(report));
    expect(warnings).toEqual([expect.stringContaining('was protected, and the output is not')]);
  }
});

test('protect hides everything under AES-256, and unlock gives it back', async () => {
  const password = 'sésame 芝麻';
  const { pdf } = await run('protect', [report], { password });
  expect(qpdfProblems(pdf, { password })).toBe('');
  expect(qpdfProblems(pdf)).toContain('invalid password');
  expect(qpdfJson(pdf, { password }).encrypt.parameters).toMatchObject({ R: 6, bits: 256, method: 'AESv3' });
  expect(pdf.includes('Secret')).toBe(false);
  expect(pdfText(pdf, { password })).toBe(pdfText(report));
  const unlocked = await run('unlock', [pdf], { password });
  expect(pdfInfo(unlocked.pdf).Encrypted).toBe('no');
  expect(pdfText(unlocked.pdf)).toBe(pdfText(report));
  expect(unlocked.warnings).toEqual([]);
});

test('permissions bind the user and not the owner', async () => {
  const { pdf } = await run('protect', [report], { password: 'user', permissions: ['print'] });
  expect(qpdfJson(pdf, { password: 'user' }).encrypt).toMatchObject({
    ownerpasswordmatched: false,
    capabilities: { printhigh: true, extract: false, modifyother: false, modifyforms: false, accessibility: true },
  });
  const open = await run('protect', [report], { owner_password: 'owner', permissions: [] });
  expect(pdfInfo(open.pdf).Encrypted).toContain('print:no');
  expect(qpdfJson(open.pdf, { password: 'owner' }).encrypt.ownerpasswordmatched).toBe(true);
});

test.each([{}, { password: '' }, { owner_password: 'a' }, { password: 'a', owner_password: 'a', permissions: [] }])(
  'options that would protect nothing are refused: %j',
  async (options) => {
    await expect(run('protect', [report], options)).rejects.toMatchObject({
      code: 'invalid_options',
      message: expect.stringContaining('password'),
    });
  },
);
