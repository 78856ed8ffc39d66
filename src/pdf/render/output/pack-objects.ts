import { writeFileSync } from 'node:fs';
import { deflateSync } from 'node:zlib';
import type { ChromiumPdf } from './chromium-pdf.js';

/** A reader unpacks a whole stream to reach one object in it. */
const objectsPerStream = 500;
/** A cross-reference entry: its type, an offset or a stream's number, and an index in that stream. */
const widths = [1, 4, 2] as const;
const entryBytes = 7;

/**
 * Writes the PDF again with its small objects in compressed object streams. Chromium writes each tag, and so each table
 * cell, as a plain object, and in a long document those are most of the file. No object's content or number changes.
 */
export function packObjects(pdf: ChromiumPdf, target: number): void {
  const table = Buffer.alloc((pdf.objectCount + Math.ceil(pdf.objectCount / objectsPerStream) + 1) * entryBytes);
  let nextNumber = pdf.objectCount;
  let offset = 0;

  const enter = (number: number, type: 0 | 1 | 2, place: number, index = 0): void => {
    table.writeUInt8(type, number * entryBytes);
    table.writeUInt32BE(place, number * entryBytes + 1);
    table.writeUInt16BE(index, number * entryBytes + 5);
  };
  const write = (content: Buffer | string): void => {
    writeFileSync(target, content, 'latin1');
    offset += content.length;
  };
  const writeStream = (number: number, entries: string, content: Buffer): void => {
    const packed = deflateSync(content);
    write(`${number} 0 obj\n<<${entries}/Filter/FlateDecode/Length ${packed.length}>>\nstream\n`);
    write(packed);
    write('\nendstream\nendobj\n');
  };

  const waiting: { number: number; body: Buffer }[] = [];
  const flush = (): void => {
    if (waiting.length === 0) return;
    const streamNumber = nextNumber++;
    let [index, position] = ['', 0];
    for (const [place, { number, body }] of waiting.entries()) {
      enter(number, 2, streamNumber, place);
      index += `${number} ${position} `;
      position += body.length;
    }
    enter(streamNumber, 1, offset);
    const entries = `/Type/ObjStm/N ${waiting.length}/First ${index.length}`;
    writeStream(
      streamNumber,
      entries,
      Buffer.concat([Buffer.from(index), ...waiting.splice(0).map(({ body }) => body)]),
    );
  };

  enter(0, 0, 0, 65535);
  write('%PDF-1.5\n%\xE2\xE3\xCF\xD3\n');
  for (const { number, start, end } of pdf.objects) {
    const object = pdf.read(start, end);
    if (/endstream\s+endobj\s*$/.test(object.toString('latin1', Math.max(object.length - 24, 0)))) {
      enter(number, 1, offset);
      write(object);
    } else waiting.push({ number, body: object.subarray(object.indexOf('obj') + 3, object.lastIndexOf('endobj')) });
    if (waiting.length === objectsPerStream) flush();
  }
  flush();

  const [tableNumber, tableOffset, size] = [nextNumber, offset, nextNumber + 1];
  enter(tableNumber, 1, tableOffset);
  const entries = `/Type/XRef/Size ${size}/W[${widths.join(' ')}]${pdf.trailer}`;
  writeStream(tableNumber, entries, table.subarray(0, size * entryBytes));
  write(`startxref\n${tableOffset}\n%%EOF\n`);
}
