import type { RawJson } from '../raw-json.js';

/** A `File`, or a Blob from Node's `fs.openAsBlob`, is streamed from disk. */
export interface Upload {
  name: string;
  data: Blob | Uint8Array<ArrayBuffer>;
}

/** Allows `rawJson` wherever a body holds JSON of the caller's own. */
export type WithRawJson<Body> = Body extends object
  ? {
      [Name in keyof Body]: Name extends 'data' | 'metadata' | 'sample_data'
        ? Body[Name] | RawJson
        : WithRawJson<Body[Name]>;
    }
  : Body;

export function toForm(fields: [name: string, value: string][], files: Upload[]): FormData {
  const form = new FormData();
  for (const [name, value] of fields) form.append(name, value);
  for (const { name, data } of files) form.append('file', data instanceof Blob ? data : new Blob([data]), name);
  return form;
}
