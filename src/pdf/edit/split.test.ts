import { expect, test } from 'vitest';
import { buildPages, buildReport, pdfStream } from '../../../test/support/build-pdf.js';
import { featuresOf } from '../../../test/support/pdf-features.js';
import { pdfText, qpdf, qpdfProblems } from '../../../test/support/pdf-judges.js';
import { setUpTools } from '../../../test/support/pdf-tools.js';

const { run } = setUpTools();
const everythingIn = (pdf) => qpdf(pdf, ['--qdf', '--object-streams=disable'], ['-']).toString('latin1');

test('one page of twenty that share their resources brings nothing of the others', async () => {
  const numbers = Array.from({ length: 20 }, (_, index) => index + 10);
  const image = '/Subtype/Image/Width 8/Height 1/BitsPerComponent 8/ColorSpace/DeviceGray';
  const album = buildPages(
    numbers.map((n) => ({
      text: `words-${n}`,
      content: `/Form${n} Do`,
      entries: '/Annots[<</Subtype/Link/Rect[0 0 9 9]/Dest[@page1/Fit]>><</Subtype/Widget/FT/Tx/T(a)/Rect[0 0 9 9]>>]',
    })),
    {
      catalog: '/AcroForm<</Fields[]/DR<</XObject @all>>>>',
      resources: '/XObject @all',
      objects: Object.fromEntries([
        ['all', `<<${numbers.map((n) => `/Form${n} @form${n}/Image${n} @image${n}`).join('')}>>`],
        ...numbers.flatMap((n) => [
          [`image${n}`, pdfStream(`image-${n}`, image)],
          [
            `form${n}`,
            pdfStream(
              `99 0 0 99 0 0 cm /Image${n} Do`,
              `/Subtype/Form/BBox[0 0 99 99]${n % 2 ? '/Resources<</XObject @all>>' : ''}`,
            ),
          ],
        ]),
      ]),
    },
  );
  const { outputs } = await run('split', [album], { ranges: ['7', '8'] });
  expect(
    outputs.map(({ bytes }) =>
      everythingIn(bytes)
        .match(/(image|words)-\d+/g)
        .sort(),
    ),
  ).toEqual([
    ['image-16', 'words-16'],
    ['image-17', 'words-17'],
  ]);
});

test('each part keeps the bookmarks, links and fields of its pages, and the attachments', async () => {
  const { outputs } = await run('split', [buildReport('A')], { ranges: ['1-2', 'last', '3, 1'] });
  const [start, end, reversed] = outputs.map(({ bytes }) => bytes);
  const attachments = { 'data.txt': 'data of A' };
  expect(outputs.map(({ bytes }) => qpdfProblems(bytes))).toEqual(['', '', '']);
  expect(featuresOf(start)).toEqual({
    bookmarks: ['A start: 1'],
    links: ['1 to 2'],
    destinations: {},
    fields: { 'person.name': 'name of A' },
    attachments,
  });
  expect(everythingIn(start)).not.toMatch(/town of A|A three/);
  expect(featuresOf(end)).toEqual({
    bookmarks: ['A start: null', '  A end: 1'],
    links: [],
    destinations: { end: 1 },
    fields: { 'person.town': 'town of A' },
    attachments,
  });
  expect(featuresOf(reversed).links).toEqual(['2 to 1']);
  expect(pdfText(reversed)).toMatch(/A three[\s\S]*A one/);
});

test('by default each page is a file, with names that sort and are never paths', async () => {
  const { outputs } = await run('split', [{ name: '../Résumé 简历.PDF', bytes: buildPages(Array(10).fill({})) }]);
  expect(outputs.map(({ name }) => name).slice(8)).toEqual(['Résumé 简历-09.pdf', 'Résumé 简历-10.pdf']);
});

test('a range past the end is refused with the page count', async () => {
  await expect(run('split', [buildReport('A')], { ranges: ['1', '2-9'] })).rejects.toMatchObject({
    code: 'invalid_options',
    message: 'options.ranges.1 asks for "2-9", but "file.pdf" has 3 pages. Name pages from 1 to 3.',
  });
});
