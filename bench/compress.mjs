// How much `compress` saves on a folder of PDFs, and on a colour scan. Usage: node bench/compress.mjs FOLDER
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { report, withPdfRunner } from './pdf-runner.mjs';

const samples = process.argv[2];
if (!samples) throw new Error('Name a folder of PDFs: node bench/compress.mjs FOLDER');
const levels = ['lossless', 'balanced', 'small'];
const words = 'The tenant shall keep the premises in good repair and pay 1,250 on the first day of each month'.split(
  ' ',
);

async function compressFolder(run, level) {
  const total = { files: 0, before: 0, after: 0, refused: [] };
  for (const file of readdirSync(samples, { recursive: true }).filter((name) => name.endsWith('.pdf'))) {
    const path = join(samples, file);
    const before = statSync(path).size;
    const result = await run('compress', [path], { level }).catch(({ code }) => void total.refused.push(code));
    total.files += 1;
    total.before += before;
    // A file that is refused counts at its full size.
    total.after += result?.outputs[0].size ?? before;
  }
  console.log(
    `${level}: ${total.files} files, ${total.before} to ${total.after} bytes; refused: ${total.refused.join(', ')}`,
  );
  return total.after / total.before;
}

/** A simulated scan: a page of 10 pt text at 300 dpi on tinted paper, with sensor noise, as a JPEG of quality 85. */
async function makeScan({ folder, run, printHtml }) {
  const text = Array.from({ length: 600 }, (_, index) => words[(index * 7) % words.length]).join(' ');
  const html = `<body style="font:10pt/1.5 serif"><h1 style="background:#c33;color:#fff">Lease</h1><p>${text}`;
  const page = execFileSync('pdftoppm', ['-r', '300', '-png', '-singlefile', '-'], {
    input: (await printHtml(html)).bytes,
    maxBuffer: 2 ** 27,
  });
  const { width, height } = await sharp(page).metadata();
  const paper = {
    create: { width, height, channels: 3, background: '#000', noise: { type: 'gaussian', mean: 238, sigma: 6 } },
  };
  const jpeg = await sharp(page)
    .composite([{ input: paper, blend: 'multiply' }])
    .withDensity(300)
    .jpeg({ quality: 85 })
    .toBuffer();
  writeFileSync(join(folder, 'scan.jpg'), jpeg);
  return (await run('convert', [join(folder, 'scan.jpg')], { to: 'pdf' })).outputs[0];
}

await withPdfRunner(async (tools) => {
  const { run } = tools;
  for (const level of levels)
    report(`The folder's size at ${level}`, await compressFolder(run, level), level === 'lossless' ? 1 : 0.9);
  const scan = await makeScan(tools);
  for (const level of levels.slice(1)) {
    const [output] = (await run('compress', [scan.path], { level })).outputs;
    report(
      `A 300 dpi colour scan's size at ${level} (${scan.size} to ${output.size} bytes)`,
      output.size / scan.size,
      0.5,
    );
    const { outputs } = await run('extract', [output.path], { kind: 'ocr' });
    const read = readFileSync(outputs.find(({ name }) => name.endsWith('.txt')).path, 'utf8').split(/\s+/);
    report(
      '  Percent of its words that OCR then misses',
      (600 - read.filter((word) => words.includes(word)).length) / 6,
      2,
    );
  }
});
