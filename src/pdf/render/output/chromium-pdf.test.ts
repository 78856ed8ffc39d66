import assert from 'node:assert/strict';
import fc from 'fast-check';
import { test } from 'vitest';
import { holds, textOf } from '../../../../test/support/properties.js';
import { ChromiumPdf } from './chromium-pdf.js';

/** What an image's bytes, or a title, could hold by chance or by design. */
const lures = ['startxref\n9\n%%EOF', 'trailer\n<</Size 2>>', '0000000000 65535 f', '/Count 7', '/Root 1 0 R', '\xff'];
const streams = fc.array(textOf([...lures, 'endobj\n', '1 0 obj\n'], 3), { maxLength: 4 });

test('finds each object and the number of pages, in any order of objects and whatever the streams hold', () => {
  holds(streams, fc.integer({ min: 1, max: 20_000 }), fc.nat(5), fc.nat(5), (contents, pages, numbered, written) => {
    const count = contents.length + 2;
    const numberOf = (index) => ((index + numbered) % count) + 1;
    const objects = [
      `<</Type /Catalog\n/Pages ${numberOf(1)} 0 R>>`,
      `<</Type /Pages\n/Count ${pages}\n/Kids []>>`,
      ...contents.map((text) => `<</Length ${text.length}>> stream\n${text}\nendstream`),
    ].map((body, index) => ({ number: numberOf(index), text: `${numberOf(index)} 0 obj\n${body}\nendobj\n` }));
    objects.push(...objects.splice(0, written % count));

    let file = '%PDF-1.4\n';
    const entries = ['0000000000 65535 f \n'];
    for (const { number, text } of objects) {
      entries[number] = `${`${file.length}`.padStart(10, '0')} 00000 n \n`;
      file += text;
    }
    const root = `\n/Root ${numberOf(0)} 0 R`;
    file += `xref\n0 ${count + 1}\n${entries.join('')}trailer\n<</Size ${count + 1}${root}>>\nstartxref\n${file.length}\n%%EOF\n`;

    const pdf = new ChromiumPdf(Buffer.from(file, 'latin1'), file.length);
    const found = pdf.objects.map(({ number, start, end }) => ({ number, text: file.slice(start, end) }));
    assert.deepEqual([found, pdf.countPages(), pdf.trailer], [objects, pages, root]);
  });
});
