import { execFileSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { buildReport } from '../../../test/support/build-pdf.js';
import { featuresOf } from '../../../test/support/pdf-features.js';
import { judge, pdfInfo, pdfSamples, pdfText, qpdfJson, qpdfProblems } from '../../../test/support/pdf-judges.js';
import { setUpTools } from '../../../test/support/pdf-tools.js';
import { claiming, pdfUa } from '../../../test/support/standard-pdf.js';
import { checkSealIdentity, generateSealIdentity } from '../index.js';

const { run, folder } = setUpTools();
const time = new Date();
const identity = await generateSealIdentity('Müller, Söhne + 会社', time);
const report = buildReport('A');
const pdfsig = (pdf) => judge('pdfsig', pdf, (path) => ['-nocert', path]).stdout.toString();

function expectSealed(pdf) {
  const verdict = pdfsig(pdf);
  expect(verdict.match(/Signature Validation: .*/g)).toEqual(['Signature Validation: Signature is Valid.']);
  expect(verdict).toContain('- Total document signed');
  expect(verdict).toContain('ETSI.CAdES.detached');
}

const rsaKey = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey;
const curveKey = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey;

function pkcs12(key, exportArgs = []) {
  const cwd = folder;
  const openssl = (...args) => execFileSync('openssl', args, { cwd, stdio: 'pipe' });
  writeFileSync(`${cwd}/other.pem`, identity.certificatePem);
  writeFileSync(`${cwd}/key.pem`, key.export({ type: 'pkcs8', format: 'pem' }));
  openssl('req', '-x509', '-key', 'key.pem', '-subj', '/CN=Operator', '-out', 'cert.pem');
  openssl(
    'pkcs12',
    '-export',
    '-inkey',
    'key.pem',
    '-in',
    'cert.pem',
    '-certfile',
    'other.pem',
    '-passout',
    'pass:secret',
    '-out',
    'seal.p12',
    ...exportArgs,
  );
  return { pkcs12: readFileSync(`${cwd}/seal.p12`), password: 'secret' };
}

test('the seal covers the whole file, and one changed byte breaks it', async () => {
  const { pdf } = await run('seal', [report], { identity, time, reason: 'Signed by all' });
  expectSealed(pdf);
  expect(pdfsig(pdf)).toContain('Common Name: Müller, Söhne + 会社');
  expect(qpdfProblems(pdf)).toBe('');
  expect(pdfText(pdf)).toBe(pdfText(report));
  expect(featuresOf(pdf)).toMatchObject(featuresOf(report));
  pdf.write('B', pdf.indexOf('A two'));
  expect(pdfsig(pdf)).toContain('Digest Mismatch');
});

test('the seal certifies that no change is allowed, and leaves the metadata as it was', async () => {
  const { pdf } = await run('seal', [report], { identity, time });
  const objects = qpdfJson(pdf).qpdf[1];
  const valueAt = (reference) => objects[`obj:${reference}`].value;
  const signature = valueAt(valueAt(objects.trailer.value['/Root'])['/Perms']['/DocMDP']);
  expect(signature['/Reference']).toMatchObject([{ '/TransformMethod': '/DocMDP', '/TransformParams': { '/P': 1 } }]);
  const metadataOf = (file) => Object.entries(pdfInfo(file)).filter(([name]) => !/^(Form|File size)$/.test(name));
  expect(metadataOf(pdf)).toEqual(metadataOf(report));
});

test('editing or sealing a signed file removes the signature that it breaks, and says so', async () => {
  const sealed = (await run('seal', [report], { identity, time })).pdf;
  expect((await run('inspect', [sealed])).data.signed).toBe(true);
  const rotated = await run('rotate', [sealed]);
  expect(pdfsig(rotated.pdf)).not.toContain('Signature Validation');
  expect(rotated.warnings).toEqual([expect.stringContaining('was digitally signed')]);
  expectSealed((await run('seal', [sealed], { identity, time })).pdf);
});

test.each([
  ['RSA', rsaKey, []],
  ['an elliptic curve', curveKey, []],
  ['the older cipher', rsaKey, ['-keypbe', 'PBE-SHA1-3DES', '-certpbe', 'PBE-SHA1-3DES', '-macalg', 'sha1']],
])("an operator's PKCS#12 with %s seals", async (_, key, exportArgs) => {
  const own = pkcs12(key, exportArgs);
  expect(await checkSealIdentity(own, new Date())).toMatchObject({ subject: 'CN=Operator', selfSigned: true });
  expectSealed((await run('seal', [report], { identity: own, time: new Date() })).pdf);
});

test('an unusable key is refused with the reason', async () => {
  const own = pkcs12(rsaKey);
  const certificatePem = readFileSync(`${folder}/cert.pem`, 'utf8');
  const refusal = (given, now = new Date()) =>
    checkSealIdentity(given, now).catch(({ code, message }) => `${code} ${message}`);
  expect(await refusal({ ...own, password: 'wrong' })).toMatch(/^seal_unusable .*password/);
  expect(await refusal({ ...own, pkcs12: report })).toMatch(/^seal_unusable .*PKCS#12/);
  expect(await refusal(own, new Date('2999-01-01'))).toMatch(/^seal_unusable .*expired/);
  expect(await refusal({ ...identity, certificatePem })).toMatch(/^seal_unusable .*no certificate of its own/);
});

test.each(pdfSamples.filter(({ name }) => name !== 'unreadablemetadata.pdf'))(
  '$name takes a valid seal',
  async (sample) => {
    const { pdf } = await run('seal', [sample], { identity, time });
    expectSealed(pdf);
    pdf[10] ^= 1;
    expect(pdfsig(pdf)).toContain('Digest Mismatch');
  },
);

test("the seal's page gets the tab order that PDF/UA asks for", async () => {
  const { pdf } = await run('seal', [claiming(pdfUa)], { identity, time });
  expect(JSON.stringify(qpdfJson(pdf).qpdf)).toContain('"/Tabs":"/S"');
});
