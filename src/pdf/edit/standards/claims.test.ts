import sharp from 'sharp';
import { expect, test } from 'vitest';
import { buildPages, pdfStream } from '../../../../test/support/build-pdf.js';
import { featuresOf } from '../../../../test/support/pdf-features.js';
import { pageCount, qpdf, qpdfJson, qpdfProblems } from '../../../../test/support/pdf-judges.js';
import { setUpTools } from '../../../../test/support/pdf-tools.js';
import { claiming, claimsOf, facturX, pdfA, pdfUa, pdfX, xmpOf } from '../../../../test/support/standard-pdf.js';

const { run } = setUpTools();
const everythingIn = (pdf) => qpdf(pdf, ['--qdf', '--object-streams=disable'], ['-']).toString('latin1');
const removed = (claim, reason = '') => expect.stringMatching(`The claim to ${claim} was removed, because .*${reason}`);
const logo = async (alpha) => ({
  name: 'logo.png',
  bytes: await sharp({ create: { width: 4, height: 4, channels: 4, background: { r: 200, g: 0, b: 0, alpha } } })
    .png()
    .toBuffer(),
});

test.each([
  ['rotate', {}],
  ['watermark', { text: 'TEST' }],
  ['compress', { level: 'small' }],
  ['split', { attachments: true }],
  ['merge', {}],
  ['convert', { to: 'pdf' }],
])('an invoice stays Factur-X through %s', async (tool, options) => {
  const padded = Buffer.concat([facturX(), Buffer.alloc(900, ' ')]);
  const { pdf, warnings } = await run(tool, [padded], options);
  expect([claimsOf(pdf), warnings, qpdfProblems(pdf)]).toEqual([['PDF/A-3b', 'Factur-X'], [], '']);
  expect(featuresOf(pdf).attachments).toEqual({ 'factur-x.xml': '<invoice/>' });
  expect(everythingIn(pdf)).toMatch(/\/AF \[[\s\S]*\/OutputIntents/);
});

test.each([
  ['PDF/A-1a', pdfA(1, 'A')],
  ['PDF/X-3', pdfX('3:2002')],
])('a see-through mark takes the claim to %s away, and says so', async (name, claim) => {
  for (const [inputs, options] of [
    [[], { text: 'COPY' }],
    [[await logo(0.5)], { opacity: 1 }],
  ]) {
    const { pdf, warnings } = await run('watermark', [claiming(claim), ...inputs], options);
    expect([claimsOf(pdf), warnings]).toEqual([[], [removed(name, 'transparency')]]);
    expect(xmpOf(pdf)).toContain('Kept');
    expect(xmpOf(pdf)).not.toContain('pdfaid');
  }
});

test('an opaque mark leaves PDF/A-1 with no transparency, no object streams and no device colour', async () => {
  const late = Buffer.from(claiming(pdfA(1), { channels: 4 }).toString('latin1').replace('1.4', '1.7'), 'latin1');
  const text = await run('watermark', [late], { text: 'COPY', opacity: 1 });
  const image = await run('watermark', [late, await logo(1)], { opacity: 1 });
  for (const { pdf, warnings } of [text, image]) {
    expect([claimsOf(pdf), warnings, pdf.includes('/XRef')]).toEqual([['PDF/A-1b'], [], false]);
    expect(everythingIn(pdf)).toContain('/DefaultRGB');
    expect(everythingIn(pdf)).not.toMatch(/\/Transparency|\/SMask|\/ca 0/);
  }
  expect(everythingIn(text.pdf)).toContain('/CIDSet');
});

test('a mark names a blending space, maps every glyph to Unicode and brings no tags', async () => {
  const { pdf } = await run('watermark', [claiming(pdfA(2, 'U') + pdfUa, { device: '' })], { text: 'क्षत्रि' });
  const { pages, qpdf: objects } = qpdfJson(pdf);
  expect(claimsOf(pdf)).toEqual(['PDF/A-2u', 'PDF/UA-1']);
  expect(objects[1][`obj:${pages[0].object}`].value['/Group']).toHaveProperty('/CS');
  expect(everythingIn(pdf)).not.toMatch(/^<\w+> <0000>$|MCID/m);
  expect(everythingIn(pdf)).toContain('/Lang (und)');
});

test('a mark in RGB ends PDF/X-1a, and one more saved state ends PDF/A at its limit', async () => {
  const print = await run('watermark', [claiming(pdfX('1a:2001'))], { text: 'COPY', opacity: 1 });
  expect([claimsOf(print.pdf), print.warnings]).toEqual([[], [removed('PDF/X-1a', 'CMYK')]]);
  const nested = (depth) => claiming(pdfA(2), { pages: [{ content: 'q '.repeat(depth) + 'Q '.repeat(depth) }] });
  expect(claimsOf((await run('watermark', [nested(27)], { text: 'COPY' })).pdf)).toEqual(['PDF/A-2b']);
  expect((await run('watermark', [nested(28)], { text: 'COPY' })).warnings).toEqual([removed('PDF/A-2b', 'nests')]);
});

test('encryption ends PDF/A and Factur-X, but not PDF/UA or the attachment', async () => {
  const { pdf, warnings } = await run('protect', [facturX()], { password: 'a' });
  expect([claimsOf(pdf, 'a'), warnings]).toEqual([[], [removed('PDF/A-3b and Factur-X', 'encrypted')]]);
  expect(featuresOf(pdf, 'a').attachments).toHaveProperty(['factur-x.xml']);
  expect(claimsOf((await run('protect', [claiming(pdfA(2) + pdfUa)], { password: 'a' })).pdf, 'a')).toEqual([
    'PDF/UA-1',
  ]);
});

test('unlock gives PDF/A-1 back in the form that it demands', async () => {
  const locked = qpdf(claiming(pdfA(1)), ['--object-streams=generate', '--encrypt', 'a', 'b', '256', '--'], ['-']);
  const { pdf, warnings } = await run('unlock', [locked], { password: 'a' });
  expect([warnings, pdf.includes('pdfaid:part="1"'), pdf.includes('/XRef')]).toEqual([[], true, false]);
});

test('a claim is found in metadata under a Crypt filter', async () => {
  const xmp = pdfStream(xmpOf(claiming(pdfA(2))), '/Type/Metadata/Filter[/Crypt]');
  const { pdf, warnings } = await run('protect', [claiming('', { objects: { xmp } })], { password: 'a' });
  expect([warnings, claimsOf(pdf, 'a')]).toEqual([[removed('PDF/A-2b')], []]);
  expect(xmpOf(pdf, 'a')).toContain('Kept');
});

test('a claim is found in UTF-16 and UTF-32, under any prefix, and in metadata that is not XML', async () => {
  const packet = `<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><r:Description xmlns:a="http://www.aiim.org/pdfa/ns/id/"><a:part> 1 </a:part><a:conformance>B</a:conformance></r:Description></r:RDF>`;
  for (const bytes of [
    Buffer.from(packet, 'utf16le'),
    Buffer.from(packet.replace(/./g, '\0\0\0$&')),
    Buffer.from(packet.replace('</r:RDF>', '</other>')),
  ]) {
    const file = buildPages([{}], { catalog: '/Metadata @xmp', objects: { xmp: pdfStream(bytes, '/Subtype/XML') } });
    const { pdf, warnings } = await run('watermark', [file], { text: 'COPY' });
    expect(warnings).toEqual([expect.stringContaining('claim to PDF/A')]);
    expect(everythingIn(pdf).replaceAll('\0', '')).not.toContain('a:part');
  }
});

test('parts without the attachments are PDF/A, but not Factur-X', async () => {
  const { pdf, warnings } = await run('split', [facturX()]);
  expect(claimsOf(pdf)).toEqual(['PDF/A-3b']);
  expect(warnings).toEqual([expect.stringContaining('"factur-x.xml"'), removed('Factur-X', '"attachments": true')]);
  const withFiles = Buffer.from(
    facturX().toString('latin1').replace('"3" pdfaid:conformance="B"', '"4" pdfaid:conformance="F"'),
    'latin1',
  );
  const part = (await run('split', [withFiles])).pdf;
  expect([claimsOf(part), featuresOf(part).attachments]).toEqual([['PDF/A-4f'], {}]);
  expect(everythingIn(part)).toContain('/EmbeddedFiles');
});

const ink = (tint) =>
  claiming(pdfA(2), {
    resources: `/ColorSpace<</Ink[/Separation/Gold/DeviceGray<</FunctionType 2/Domain[0 1]/N ${tint}>>]>>`,
  });
const undrawn = claiming(pdfA(1), { pages: [{ entries: '/Annots[<</Subtype/Square/Rect[0 0 9 9]/F 4>>]' }] });
const calibrated = claiming(pdfA(4, ''), {
  device: '',
  resources: '/ColorSpace<</Inks[/ICCBased @profile]>>',
  objects: { profile: pdfStream('Screen', '/N 4') },
});
const missingGlyph = claiming(pdfA(1), { pages: [{ text: 'a\\000' }] });

test.each([
  ['one edition', [claiming(pdfA(1, 'A')), claiming(pdfA(1, 'A'))], ['PDF/A-1a'], undefined],
  ['two levels', [claiming(pdfA(2, 'A')), claiming(pdfA(2, 'U'))], ['PDF/A-2u'], 'PDF/A-2a became PDF/A-2u'],
  ['a letter and an invoice', [claiming(pdfA(1)), facturX()], ['PDF/A-3b', 'Factur-X'], 'PDF/A-1b became PDF/A-3b'],
  ['two invoices', [facturX(), facturX()], ['PDF/A-3b'], 'Factur-X was removed.*only one invoice'],
  ['an invoice and a plain file', [facturX(), buildPages([{}])], [], 'PDF/A-3b and Factur-X was removed'],
  ['a plain file and an archive', [buildPages([{}]), claiming(pdfA(2))], [], '"file.pdf" does not claim PDF/A'],
  ['parts 2 and 4', [claiming(pdfA(2)), claiming(pdfA(4, ''))], [], 'PDF/A-4 cannot be joined'],
  ['levels e and f', [claiming(pdfA(4, 'E')), claiming(pdfA(4, 'F'))], [], 'inputs of one level'],
  [
    'an intent and its profile as a colour space',
    [claiming(pdfA(4, ''), { channels: 4 }), calibrated],
    [],
    'as a colour space',
  ],
  ['an undrawn note under part 2', [undrawn, claiming(pdfA(2))], [], 'an annotation'],
  ['a missing glyph under part 2', [missingGlyph, claiming(pdfA(2))], [], 'a character that its font lacks'],
  ['one spot colour', [ink(1), ink(1)], ['PDF/A-2b'], undefined],
  ['two spot colours of one name', [ink(1), ink(2)], [], '"Gold"'],
  ['PDF/UA in one input', [claiming(pdfA(2) + pdfUa), claiming(pdfA(2))], ['PDF/A-2b'], 'PDF/UA-1 was removed'],
  ['one press', [claiming(pdfX('4')), claiming(pdfX('4'))], ['PDF/X-4'], undefined],
  ['two presses', [claiming(pdfX('4')), claiming(pdfX('4'), { device: 'Web' })], [], 'another printing condition'],
])('a merge of %s claims what is true', async (_, inputs, claims, warning) => {
  const { pdf, warnings } = await run('merge', inputs);
  expect(claimsOf(pdf)).toEqual(claims);
  expect(warnings).toEqual(warning ? [expect.stringMatching(warning)] : []);
  if (claims.includes('Factur-X')) expect(xmpOf(pdf)).toMatch(/namespaceURI[^>]*>urn:factur-x/);
});

test('a merge keeps every output intent, and under PDF/A gives the catalog only one', async () => {
  const intentsIn = (pdf) => {
    const {
      pages,
      qpdf: [, objects],
    } = qpdfJson(pdf);
    const names = (owner) =>
      (objects[`obj:${owner}`].value['/OutputIntents'] ?? []).map(
        (intent) => objects[`obj:${intent}`].value['/OutputConditionIdentifier'],
      );
    return [objects.trailer.value['/Root'], ...pages.map(({ object }) => object)].map(names);
  };
  const [screen, press] = [claiming(pdfA(2)), claiming(pdfA(2), { device: 'Press', channels: 4 })];
  const archive = (await run('merge', [screen, press, screen])).pdf;
  expect([claimsOf(archive), intentsIn(archive)]).toEqual([['PDF/A-2b'], [['u:Screen'], [], ['u:Press'], []]]);
  expect(everythingIn(archive).match(/\/Default\w+/g)).toEqual(['/DefaultCMYK']);
  const fourth = (await run('merge', [claiming(pdfA(4, '')), claiming(pdfA(4, ''), { device: '' })])).pdf;
  expect(intentsIn(fourth)).toEqual([[], ['u:Screen'], []]);
  const plain = (await run('merge', [buildPages([{}]), screen, press])).pdf;
  expect(intentsIn(plain)).toEqual([['u:Screen', 'u:Press'], [], [], ['u:Press']]);
});

test('PDF/A-1 holds more pages than one of its arrays can, but not more fields', async () => {
  const long = claiming(pdfA(1), { pages: Array(4100).fill({}) });
  const { pdf } = await run('merge', [long, long]);
  expect([claimsOf(pdf), pageCount(pdf)]).toEqual([['PDF/A-1b'], 8200]);
  const form = claiming(pdfA(1), { catalog: `/AcroForm<</Fields[${'<</FT/Tx>>'.repeat(4100)}]>>` });
  expect((await run('merge', [form, form])).warnings).toEqual([removed('PDF/A-1b', 'longer list')]);
});
