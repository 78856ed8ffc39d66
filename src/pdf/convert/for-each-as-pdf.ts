import { win32 } from 'node:path';
import { WorkError } from '../../platform/work-error.js';
import type { ToolContext, ToolInput, ToolResult } from '../tool.js';
import type { Paper } from './paper-sizes.js';
import { toPdf } from './to-pdf.js';

/** Hands over each input as a PDF, in order. `stem` starts the names of an input's outputs, and differs from every other. */
export async function forEachAsPdf(
  inputs: ToolInput[],
  context: ToolContext,
  paper: Paper | undefined,
  work: (pdf: ToolInput, stem: string) => Promise<ToolResult>,
): Promise<ToolResult> {
  if (inputs.length === 0) throw new WorkError('invalid_options', 'inputs is empty. Send at least one file.');
  const results: ToolResult[] = [];
  const taken = new Set<string>();
  for (const [index, input] of inputs.entries()) {
    let stem = win32.parse(input.name).name.replace(/^\.+/, '') || 'document';
    while (taken.has(stem.toLowerCase())) stem += ` (${index + 1})`;
    taken.add(stem.toLowerCase());
    const { pdf, warnings } = await toPdf(input, context, paper);
    results.push({ outputs: [], warnings }, await work(pdf, stem));
  }
  return { outputs: results.flatMap(({ outputs }) => outputs), warnings: results.flatMap(({ warnings }) => warnings) };
}
