import type { Batch } from '../../client/index.js';

const WIDTH = 30;

/** Redraws one line on a terminal. In a log it writes a line for each tenth. */
export function progressBar(): (batch: Batch) => void {
  let lastTenth = -1;
  return ({ status, counts: { total, pending, failed } }) => {
    const share = (total - pending) / total;
    const bar = '#'.repeat(Math.floor(share * WIDTH)).padEnd(WIDTH, '-');
    const line = `[${bar}] ${total - pending}/${total}${failed ? `, ${failed} failed` : ''}`;
    const tenth = Math.floor(share * 10);
    if (process.stderr.isTTY) process.stderr.write(`\r${line}${status === 'running' ? '' : '\n'}`);
    else if (tenth > lastTenth) process.stderr.write(`${line}\n`);
    lastTenth = tenth;
  };
}
