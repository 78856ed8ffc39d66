import { z } from 'zod';
import { WorkError } from '../../platform/work-error.js';
import { convertOptions } from '../convert/options.js';
import * as edit from '../edit/options.js';
import { pageImageOptions, sealOptions, stampOptions } from '../esign/options.js';
import { extractOptions } from '../extract/options.js';

/** The options of each public tool that takes files. */
export const toolOptions = {
  merge: edit.mergeOptions,
  split: edit.splitOptions,
  watermark: edit.watermarkOptions,
  compress: edit.compressOptions,
  protect: edit.protectOptions,
  unlock: edit.unlockOptions,
  rotate: edit.rotateOptions,
  convert: convertOptions,
  extract: extractOptions,
};
export type ToolName = keyof typeof toolOptions;

const one = { min: 1, max: 1 };
const many = { min: 1, max: 1000 };

export const toolInputCounts: Record<ToolName, { min: number; max: number }> = {
  merge: many,
  split: one,
  watermark: { min: 1, max: 2 },
  compress: one,
  protect: one,
  unlock: one,
  rotate: one,
  convert: many,
  extract: one,
};

const operationOptions = {
  ...toolOptions,
  inspect: z.strictObject({}),
  page_image: pageImageOptions,
  stamp: stampOptions,
  seal: sealOptions,
};

/** A public tool, or work that the service does for itself. */
export type Operation = keyof typeof operationOptions;
export type ParsedOptions<Name extends Operation> = z.output<(typeof operationOptions)[Name]>;
/** A public tool's options come from a stored request, so their type is not known until they are checked. */
export type GivenOptions<Name extends Operation> = Name extends ToolName
  ? unknown
  : z.input<(typeof operationOptions)[Name]>;

/** Returns the options with their defaults, or throws `invalid_options`. */
export function checkRequest(tool: Operation, options: unknown, inputCount: number): unknown {
  const { min, max } = toolInputCounts[tool as ToolName] ?? one;
  if (inputCount < min || inputCount > max) {
    const allowed = min === max ? `${min} input` : `${min} to ${max} inputs`;
    throw new WorkError('invalid_options', `${tool} takes ${allowed}, but was given ${inputCount}.`);
  }
  const parsed = operationOptions[tool].safeParse(options ?? {});
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map((issue) => `${['options', ...issue.path].join('.')}: ${issue.message}`);
  throw new WorkError('invalid_options', `${problems.join('. ')}.`);
}
