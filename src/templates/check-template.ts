import type { z } from 'zod';
import { ApiError, formatBytes, invalid, tooLarge } from '../platform/api-error.js';
import { claimFor } from '../platform/fair-share.js';
import type { Owner } from '../platform/http/api.js';
import { parseInput } from '../platform/http/parse-input.js';
import { memberText } from '../platform/json-text.js';
import type { Platform } from '../platform/platform.js';
import { WorkError } from '../platform/work-error.js';
import type { TemplateSandbox } from './sandbox/index.js';
import type { ChangeTemplate } from './schemas.js';
import type { TemplateRow } from './tables.js';

export interface TemplateContext extends Platform {
  sandbox: TemplateSandbox;
  optionsSchema: z.ZodType;
}

export type TemplateColumns = Pick<TemplateRow, keyof ChangeTemplate>;

/** Checks the fields that a request gives, and turns those into columns. */
export async function checkTemplate(
  { sandbox, optionsSchema, limits }: TemplateContext,
  { body, bodyText, caller }: { body: ChangeTemplate; bodyText: string; caller: Owner },
): Promise<Partial<TemplateColumns>> {
  const { options, sample_data, ...texts } = body;
  const columns: Partial<TemplateColumns> = texts;
  if (sample_data !== undefined) columns.sample_data = sample_data && memberText(bodyText, 'sample_data');
  if (options !== undefined) {
    for (const part of ['header', 'footer']) {
      if (options && part in options) throw invalid(`options.${part}`, `give it as the template's own ${part} field.`);
    }
    columns.options = JSON.stringify(parseInput(optionsSchema, options ?? {}, ['options']));
  }
  for (const field of ['html', 'header', 'footer', 'sample_data'] as const) {
    if (Buffer.byteLength(columns[field] ?? '') > limits.htmlBytes)
      throw tooLarge(field, formatBytes(limits.htmlBytes));
  }

  // Each part compiles alone, so those that a change leaves as they were need no second look.
  const { html, header, footer } = body;
  if (html || header || footer) {
    const parts = { html: html ?? '', header: header ?? undefined, footer: footer ?? undefined };
    await sandbox.check(parts, claimFor(caller)).catch(refuse);
  }
  return columns;
}

function refuse(error: unknown): never {
  throw error instanceof WorkError ? new ApiError(422, error.code, error.message, { ...error.place }) : error;
}
