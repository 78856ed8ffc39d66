import { pipeline, type Readable } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import type { Outbound } from '../../platform/outbound/index.js';
import type { Answer, PausedRequest } from './tab.js';

/** A resource was not loaded, for the reason in the message. */
export class ResourceError extends Error {}

/** What is left of the bytes that one document may load. */
export type Allowance = { bytes: number };

const maxResourceMiB = 32;
const maxDocumentMiB = 128;
export const newAllowance = (): Allowance => ({ bytes: maxDocumentMiB * 2 ** 20 });

const notForwarded =
  /^(host|connection|keep-alive|upgrade|expect|te|transfer-encoding|content-length|accept-encoding)$/i;
/** Besides those of the transfer, headers that would make the browser remember or contact something. */
const notReturned =
  /^(connection|transfer-encoding|content-(length|encoding)|cache-control|expires|alt-svc|strict-transport-security|nel|report-to|reporting-endpoints)$/;

function decoded(body: Readable, encoding: string): Readable {
  if (!/^(gzip|x-gzip|deflate|br)$/i.test(encoding)) return body;
  // The reader sees any error, as the pipeline destroys its last stream with it.
  return pipeline(body, /^br$/i.test(encoding) ? createBrotliDecompress() : createUnzip(), () => {});
}

/** One hop through the guard. A redirect goes back to the browser, whose next request comes here again. */
export async function fetchResource(
  outbound: Outbound,
  { url, method, headers, postDataEntries }: PausedRequest['request'],
  allowance: Allowance,
  signal: AbortSignal,
): Promise<Answer> {
  const forwarded = Object.entries(headers).filter(([name]) => !notForwarded.test(name));
  const response = await outbound.request(url, {
    method,
    headers: { ...Object.fromEntries(forwarded), 'accept-encoding': 'gzip, br' },
    body: postDataEntries && Buffer.concat(postDataEntries.map(({ bytes = '' }) => Buffer.from(bytes, 'base64'))),
    signal,
  });
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of decoded(response.body, String(response.headers['content-encoding']))) {
    size += chunk.length;
    allowance.bytes -= chunk.length;
    if (size > maxResourceMiB * 2 ** 20) throw new ResourceError(`it is larger than ${maxResourceMiB} MiB`);
    if (allowance.bytes < 0) throw new ResourceError(`the document loads more than ${maxDocumentMiB} MiB in all`);
    chunks.push(chunk);
  }
  const returned = Object.entries(response.headers)
    .filter(([name]) => !notReturned.test(name))
    .flatMap(([name, values]) => [values ?? []].flat().map((value): [string, string] => [name, value]));
  return {
    status: response.status,
    headers: [...returned, ['cache-control', 'no-store']],
    body: Buffer.concat(chunks),
  };
}
