// The tools and their options are read from the API's own description, so a new tool needs no code in the dashboard.
import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { Tool } from '../../client/index.js';
import { api } from '../api/client.js';
import { labelFor } from '../ui/format.js';

/** The part of JSON Schema that forms are built from. */
export interface Schema {
  type?: string | string[];
  title?: string;
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
  pattern?: string;
  /** Says where the keys of a map come from. */
  'x-keys'?: 'form_fields';
  'x-form'?: FormHints;
}

interface FormHints {
  reads: 'pdf' | 'any' | 'assets';
  joins_documents: boolean;
  decrypts: boolean;
  /** Further files, such as a stamp's image. */
  extras?: { max: number; description: string };
  /** The options that are shown first. The others are folded away. */
  common_options: string[];
}

export interface ToolEntry extends FormHints {
  name: Tool;
  summary: string;
  options: Schema;
}

async function readTools(): Promise<ToolEntry[]> {
  const { schemas } = JSON.parse(await api.requestText('GET', '/openapi.json')).components;
  const resolve = (schema: Schema & { $ref?: string } = {}): Schema =>
    schema.$ref ? schemas[schema.$ref.split('/').at(-1) as string] : schema;
  const { oneOf, anyOf } = schemas.CreateJobInput as Schema;
  return (oneOf ?? anyOf ?? []).map(({ properties: { tool = {}, options } = {} }) => ({
    ...(tool['x-form'] as FormHints),
    name: (tool.const ?? tool.enum?.[0]) as Tool,
    summary: tool.description ?? '',
    options: resolve(options),
  }));
}

export const useTools = (): UseQueryResult<ToolEntry[]> =>
  useQuery({ queryKey: ['tools'], queryFn: readTools, staleTime: 'static' });

/** A description is written for the API's reference. This one has labels for names, and no JSON. */
export function hintFor({ description }: Schema): string | undefined {
  if (!description) return undefined;
  const plain = description
    .replace(/,? such as `\[?\{".*?`| or `\[[\d, ]+\]`/g, '')
    .replace(/`([^`]+)`/g, (_, code: string) => {
      if (/^(true|false)$/.test(code)) return code === 'true' ? '“Yes”' : '“No”';
      return `“${/^[a-z][a-z\d_-]*$/.test(code) ? labelFor(code) : code.replace(/["[\]]/g, '')}”`;
    })
    .replace(/(?<=[a-z])_(?=[a-z])/g, ' ')
    .replace(/,? given as (a further|the second) input/, '')
    .replace(/ Null or an empty text [^.]*/, '');
  return plain.replace(/\.?$/, '.');
}
