import type { Command } from 'commander';
import { readText } from './read-input.js';

export interface PageFlags {
  format?: string;
  landscape?: boolean;
  margin?: string;
  header?: string;
  footer?: string;
  waitFor?: string;
}

export interface PageOptions extends Omit<PageFlags, 'waitFor'> {
  wait_for?: string | number;
}

export const withPageOptions = (command: Command): Command =>
  command
    .option('--format <paper>', 'such as A4 or Letter')
    .option('--landscape', 'turn the paper on its side')
    .option('--no-landscape', 'keep it upright')
    .option('--margin <lengths>', 'such as 20mm, or "20mm 15mm"')
    .option('--header <file>', 'HTML for the top of every page')
    .option('--footer <file>', 'HTML for the bottom of every page')
    .option('--wait-for <what>', 'a CSS selector, or milliseconds, to wait for before printing');

export async function readPageOptions(flags: PageFlags): Promise<PageOptions> {
  const { format, landscape, margin, header, footer, waitFor } = flags;
  return {
    format,
    landscape,
    margin,
    header: header && (await readText(header, { html: true })),
    footer: footer && (await readText(footer, { html: true })),
    wait_for: waitFor && /^\d+$/.test(waitFor) ? Number(waitFor) : waitFor,
  };
}
