import { buildPages } from './build-pdf.js';
import { judge } from './pdf-judges.js';

export const lease = buildPages([{ text: 'Lease of the flat' }, { text: 'Terms' }]);
export const tenant = { name: 'Tenant', email: 'tenant@example.com' };
export const landlord = { name: 'Landlord', email: 'landlord@example.com' };
export const typed = { consent: true, typed_name: 'A. Tenant' };

export async function upload(caller, pdf = lease) {
  const form = new FormData();
  form.set('file', new Blob([pdf]), 'lease.pdf');
  return (await caller.post('/v1/documents', form)).id;
}

export const send = async (caller, body = {}, pdf = lease) =>
  caller.post('/v1/signature_requests', { document_id: await upload(caller, pdf), signers: [tenant], ...body });

export const read = (caller, { id }) => caller.get(`/v1/signature_requests/${id}`);

/** The API's path for a signer, or for their link. */
export const pathOf = (signer) => `/v1${new URL(signer.sign_url ?? signer).pathname}`;

export const download = async ({ url }) => Buffer.from(await (await fetch(url)).arrayBuffer());

export const pdfsig = (pdf) => judge('pdfsig', pdf, (path) => ['-nocert', path]).stdout.toString();
export const SEALED = /Total document signed\s+- Signature Validation: Signature is Valid\./;

/** The `signature.*` events in the feed, without that prefix. */
export async function eventNames(caller, { id }) {
  const { data } = await caller.get('/v1/events?limit=100');
  return data.filter((event) => event.data.id === id).map(({ type }) => type.replace('signature.', ''));
}
