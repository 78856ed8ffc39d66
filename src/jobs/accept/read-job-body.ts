import type { z } from 'zod';
import { type ToolName, toolInputCounts, toolOptions } from '../../pdf/index.js';
import { formatBytes, invalid, tooLarge } from '../../platform/api-error.js';
import { parseInput } from '../../platform/http/parse-input.js';
import { childTexts, memberText } from '../../platform/json-text.js';
import type { Limits } from '../../platform/limits.js';
import type { createJobBody } from '../schemas.js';
import type { JobRequest } from '../stored-job.js';

export type JobBody = z.output<typeof createJobBody>;

/** The `metadata` of a JSON object as it was sent. `at` starts the names of the object's fields. */
export function readMetadata(limits: Limits, objectText: string, at: string): string {
  const metadata = memberText(objectText, 'metadata') as string;
  if (Buffer.byteLength(metadata) > limits.metadataBytes) {
    throw tooLarge(`${at}metadata`, formatBytes(limits.metadataBytes));
  }
  return metadata;
}

/** Checks what the schema cannot, short of looking anything up. */
export function readJobBody(limits: Limits, body: JobBody, bodyText: () => string, at: string): JobRequest {
  const save = body.save ?? false;
  if (body.tool === 'render') {
    const { options } = body;
    const source = options.twig === undefined ? 'html' : 'twig';
    if (Buffer.byteLength(options[source] ?? '') > limits.htmlBytes) {
      throw tooLarge(`${at}options.${source}`, formatBytes(limits.htmlBytes));
    }
    const data = options.data && memberText(memberText(bodyText(), 'options') as string, 'data');
    return { options: { ...options, data }, inputs: [], save };
  }

  const { inputs } = body;
  const tool: ToolName = body.tool;
  const options: JobRequest['options'] = body.options ?? parseInput(toolOptions[tool], {}, [`${at}options`]);
  const { min, max } = toolInputCounts[tool];
  if (inputs.length < min || inputs.length > max) {
    const allowed = min === max ? `exactly ${min}` : `${min} to ${max}`;
    throw invalid(`${at}inputs`, `${tool} takes ${allowed}, but was given ${inputs.length}.`);
  }
  if (tool === 'watermark' && (options.text === undefined) === (inputs.length === 1)) {
    throw invalid(`${at}options.text`, 'give either this or an image as the second input.');
  }
  const makesPdf = tool === 'convert' ? options.to === 'pdf' : tool !== 'extract' || options.kind === 'ocr';
  if (save && !makesPdf) throw invalid(`${at}save`, 'the library keeps PDFs, and this job makes none. Leave it out.');
  const texts = inputs.some(({ data }) => data) ? childTexts(memberText(bodyText(), 'inputs') as string) : [];
  const stored = inputs.map((input, index) => ({
    ...input,
    data: input.data && memberText(texts[index] as string, 'data'),
  }));
  return { options, inputs: stored, save };
}
