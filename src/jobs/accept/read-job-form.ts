import { invalid } from '../../platform/api-error.js';
import { parseInput } from '../../platform/http/parse-input.js';
import { parseJson } from '../../platform/http/parse-json.js';
import type { Form } from '../../platform/http/receive-files.js';
import type { Limits } from '../../platform/limits.js';
import { createJobBody } from '../schemas.js';
import type { GivenJob } from './intake.js';
import { readMetadata } from './read-job-body.js';

const JSON_FIELDS = ['options', 'inputs', 'metadata'];

/** A form has the fields of the JSON body. Its files go to the `upload` inputs in order, or else are the inputs. */
export function readJobForm(limits: Limits, { fields, files }: Form): GivenJob {
  const given: Record<string, unknown> = { ...fields };
  for (const name of JSON_FIELDS) {
    const text = fields[name];
    given[name] = text ? parseJson(name, text, limits.jsonDepth - 1) : undefined;
  }
  for (const name of ['save', 'preview']) {
    if (/^(true|false)$/i.test(fields[name] ?? '')) given[name] = fields[name]?.toLowerCase() === 'true';
  }
  if (fields.tool !== 'render') given.inputs ??= files.map(({ name }) => ({ upload: name }));
  else if (files.length > 0) throw invalid('file', 'render takes no file. Give options.html, or use convert.');
  else if (given.inputs === undefined) delete given.inputs;

  const body = parseInput(createJobBody, given);
  const uploads = body.tool === 'render' ? [] : body.inputs.filter(({ upload }) => upload !== undefined);
  if (files.length > uploads.length) {
    throw invalid('inputs', `give an {"upload": name} for each of the ${files.length} files, or leave it out.`);
  }
  return {
    body,
    bodyText: () => `{"options":${fields.options || null},"inputs":${fields.inputs || null}}`,
    metadata: body.metadata ? readMetadata(limits, `{"metadata":${fields.metadata}}`, '') : null,
    fileKeys: files.map(({ key }) => key),
  };
}
