import { expect, test } from 'vitest';
import { buildReport } from '../../../../test/support/build-pdf.js';
import { pdfInfo, pdfText, qpdf, qpdfJson, qpdfProblems } from '../../../../test/support/pdf-judges.js';
import { setUpTools } from '../../../../test/support/pdf-tools.js';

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
  for (const password of ['pässword', 'owner']) {
    expect(pdfText((await open(locked, password)).pdf, { password })).toBe(pdfText(report));
  }
  for (const { pdf, warnings } of [await open(lock('')), await open(lock(''), 'owner')]) {
    expect(pdfText(pdf)).toBe(pdfText(report));
    expect(warnings).toEqual([expect.stringContaining('was protected, and the output is not')]);
  }
});

const lockedWith = (password) => ({
  name: `${password}.pdf`,
  bytes: qpdf(report, ['--encrypt', password, 'owner', '256', '--'], ['-']),
  password,
});

test.each([
  ['merge', {}],
  ['split', { ranges: ['1'] }],
  ['watermark', { text: 'Draft' }],
  ['compress', {}],
  ['rotate', {}],
  ['convert', { to: 'pdf' }],
])('%s keeps the password that its input needs', async (tool, options) => {
  const { pdf } = await run(tool, [lockedWith('sesame')], options);
  expect(qpdfProblems(pdf)).toContain('invalid password');
  expect(qpdfProblems(pdf, { password: 'sesame' })).toBe('');
});

const restricted = (user, ...cipher) =>
  qpdf(report, ['--allow-weak-crypto', '--encrypt', user, 'owner', ...cipher, '--'], ['-']);
const accessTo = (pdf, password = '') => qpdfJson(pdf, { password }).encrypt;

test.each([
  ['merge', {}],
  ['split', { attachments: true }],
  ['watermark', { text: 'Draft' }],
  ['compress', {}],
  ['rotate', {}],
  ['convert', { to: 'pdf' }],
])('%s keeps restrictions, and the owner password that lifts them', async (tool, options) => {
  const file = restricted('', '256', '--print=low', '--extract=n');
  const { pdf, warnings } = await run(tool, [file], options);
  expect(accessTo(pdf)).toMatchObject({ ownerpasswordmatched: false, capabilities: accessTo(file).capabilities });
  expect([accessTo(pdf, 'owner').ownerpasswordmatched, qpdfProblems(pdf), warnings]).toEqual([true, '', []]);
});

test.each([
  ['40', '--modify=n', '--annotate=n'],
  ['128', '--use-aes=y', '--print=none'],
])(
  'restrictions under an older cipher of %s bits stay, and so does an owner password that is given',
  async (...cipher) => {
    for (const user of ['', 'user']) {
      const bytes = restricted(user, ...cipher);
      const { capabilities } = accessTo(bytes, user);
      const asUser = await run('rotate', [{ name: 'a.pdf', bytes, password: user }]);
      expect(accessTo(asUser.pdf, user)).toMatchObject({ ownerpasswordmatched: false, capabilities });
      expect(asUser.warnings.at(-1)).toContain('but not its owner password');
      const asOwner = await run('rotate', [{ name: 'a.pdf', bytes, password: 'owner' }]);
      expect(accessTo(asOwner.pdf, 'owner')).toMatchObject({ ownerpasswordmatched: true, capabilities });
    }
  },
);

test('a merge forbids what any input does, protect adds a password to that, and unlock lifts it', async () => {
  const { pdf } = await run('merge', [
    report,
    restricted('', '256', '--print=none'),
    restricted('', '256', '--extract=n'),
  ]);
  const bound = { ownerpasswordmatched: false, capabilities: { printlow: false, extract: false, modifyforms: true } };
  expect(accessTo(pdf)).toMatchObject(bound);
  expect(accessTo((await run('protect', [pdf], { password: 'new' })).pdf, 'new')).toMatchObject(bound);
  expect(pdfInfo((await run('unlock', [pdf])).pdf).Encrypted).toBe('no');
});

test('a merge needs the first password among its inputs, and says so', async () => {
  const { pdf, warnings } = await run('merge', [report, lockedWith('one'), lockedWith('two')]);
  expect(qpdfProblems(pdf, { password: 'one' })).toBe('');
  expect(qpdfProblems(pdf, { password: 'two' })).toContain('invalid password');
  expect(warnings).toEqual([
    expect.stringContaining('"one.pdf" needs a password'),
    expect.stringContaining('"two.pdf" has another password'),
  ]);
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

test.each(['5 m²', 'Jose\u0301', 'ｐａｓｓ'])(
  'the password %s opens the file as typed and in normal form',
  async (password) => {
    const { pdf } = await run('protect', [report], { password });
    const rotated = await run('rotate', [{ name: 'a.pdf', bytes: pdf, password }]);
    expect(pdfText(rotated.pdf, { password })).toContain('Secret');
    for (const form of [password, password.normalize('NFKC')]) {
      expect([pdf, rotated.pdf].map((file) => qpdfProblems(file, { password: form }))).toEqual(['', '']);
    }
  },
);

test('a restricted file holds the normal form of its password, and is read with the typed one', async () => {
  const { pdf } = await run('protect', [report], { password: 'm²', permissions: ['print'] });
  expect(qpdfProblems(pdf, { password: 'm2' })).toBe('');
  const { outputs } = await run('extract', [{ name: 'a.pdf', bytes: pdf, password: 'm²' }], { kind: 'text' });
  expect(outputs[0].bytes.toString()).toContain('Secret');
});

test('an edit of a file under an older cipher opens with the password as typed', async () => {
  const password = '5 m²';
  const bytes = qpdf(report, ['--encrypt', password, 'owner', '128', '--use-aes=y', '--'], ['-']);
  const { pdf } = await run('rotate', [{ name: 'a.pdf', bytes, password }]);
  expect(qpdfProblems(pdf, { password })).toBe('');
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
