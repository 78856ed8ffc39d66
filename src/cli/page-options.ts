import type { Command } from 'commander';
import { number } from './arguments.js';
import { readText } from './read-input.js';

export interface PageFlags {
  format?: string;
  landscape?: boolean;
  margin?: string;
  header?: string;
  footer?: string;
  waitFor?: string;
  scale?: number;
  strict?: boolean;
}

export interface PageOptions extends Omit<PageFlags, 'waitFor'> {
  wait_for?: string | number;
}

/** With both flags declared, neither is a default, so the template or the server decides. */
export const withStrict = (command: Command, faults: string): Command =>
  command.option('--strict', `fail on ${faults}`).option('--no-strict', 'only warn of those');

export const withPageOptions = (command: Command): Command =>
  withStrict(command, 'a missing name or resource, or clipped text (the default, except for an address)')
    .option('--format <paper>', 'such as A4 or Letter')
    .option('--landscape', 'turn the paper on its side')
    .option('--no-landscape', 'keep it upright')
    .option('--margin <lengths>', 'such as 20mm, or "20mm 15mm"')
    .option('--scale <factor>', 'of the content, from 0.1 to 2', number)
    .option('--header <file>', 'HTML for the top of every page')
    .option('--footer <file>', 'HTML for the bottom of every page')
    .option('--wait-for <what>', 'a CSS selector, or milliseconds, to wait for before printing');

export async function readPageOptions(flags: PageFlags): Promise<PageOptions> {
  const { format, landscape, margin, scale, strict, header, footer, waitFor } = flags;
  return {
    format,
    landscape,
    margin,
    scale,
    strict,
    header: header && (await readText(header, { html: true })),
    footer: footer && (await readText(footer, { html: true })),
    wait_for: waitFor && /^\d+$/.test(waitFor) ? Number(waitFor) : waitFor,
  };
}
