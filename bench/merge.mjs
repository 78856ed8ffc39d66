// Merges one-page invoices through the tool runner and with qpdf, turn about. Usage: node bench/merge.mjs

import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { report, withPdfRunner } from './pdf-runner.mjs';
import { percentile } from './support/report.mjs';

const rounds = 9;
const median = (times) => percentile(times, 0.5);

function invoice(number) {
  const rows = Array.from(
    { length: 12 },
    (_, row) => `<tr><td>Item ${number * 12 + row}<td>${row + 1}<td>${number + row}.00`,
  );
  return `<h1>Invoice ${number}</h1><a href="#total">To the total</a><table>${rows.join('')}</table><p id="total">Total`;
}

async function timed(work) {
  const start = performance.now();
  const result = await work();
  return { ms: performance.now() - start, result };
}

await withPdfRunner(async ({ folder, run, printHtml }) => {
  const hundred = Array.from({ length: 100 }, (_, number) => join(folder, `${number}.pdf`));
  for (const [number, path] of hundred.entries()) writeFileSync(path, (await printHtml(invoice(number))).bytes);
  const thousand = Array(10).fill(hundred).flat();

  async function merge(paths) {
    const { ms, result } = await timed(() => run('merge', paths));
    const pages = Number(execFileSync('qpdf', ['--show-npages', result.outputs[0].path]));
    if (pages !== paths.length) throw new Error(`${paths.length} files gave ${pages} pages`);
    await result.dispose();
    return ms;
  }

  console.log(`First merge of 100, with the start of its process: ${(await merge(hundred)).toFixed(0)} ms`);
  const times = { 'qpdf, 100': [], 'Paperhook, 100': [], 'Paperhook, 1,000': [] };
  const qpdf = () => execFileSync('qpdf', ['--empty', '--pages', ...hundred, '--', join(folder, 'qpdf.pdf')]);
  for (let round = 0; round < rounds; round++) {
    times['qpdf, 100'].push((await timed(qpdf)).ms);
    times['Paperhook, 100'].push(await merge(hundred));
  }
  for (let round = 0; round < 3; round++) times['Paperhook, 1,000'].push(await merge(thousand));
  for (const [label, all] of Object.entries(times))
    console.log(`${label} files: ${median(all).toFixed(0)} ms (median of ${all.length})`);
  report("Time for 100 files over qpdf's", median(times['Paperhook, 100']) / median(times['qpdf, 100']), 2);
  report(
    'Time for 1,000 files over that for 100',
    median(times['Paperhook, 1,000']) / median(times['Paperhook, 100']),
    13,
  );
});
