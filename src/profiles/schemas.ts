import { z } from 'zod';

// The `data` of each compatible profile's events, by name. Receivers' types come from here, so it imports only zod.

const time = z.iso.datetime({ precision: 0 });
const ping = z.object({});

const loftJob = <Status extends string>(
  status: Status,
): z.ZodObject<{ id: z.ZodString; tool: z.ZodString; status: z.ZodLiteral<Status>; results: z.ZodInt }> =>
  z.object({
    id: z.string(),
    tool: z.string(),
    status: z.literal(status),
    results: z.int().describe('The number of outputs'),
  });
const loftDocument = z.object({ id: z.string(), size: z.int(), pages: z.int().nullable() });
const loftTime = z.iso.datetime();
const loftFile = z.object({ size: z.int(), sha256: z.string() }).nullable();
const loftSignature = z.object({
  id: z.string(),
  status: z.enum(['pending', 'completed', 'declined', 'voided', 'expired']),
  title: z.string().nullable().describe("Null where it would be the file's name"),
  message: z.string().nullable(),
  documentId: z.string(),
  documentSha256: z.string(),
  signerId: z.string().nullable().describe('Who viewed, signed or declined'),
  signers: z.array(
    z.object({
      id: z.string(),
      name: z.string(),
      email: z.string(),
      order: z.int(),
      status: z.enum(['waiting', 'pending', 'signed', 'declined']),
      askedAt: loftTime.nullable(),
      viewedAt: loftTime.nullable(),
      signedAt: loftTime.nullable(),
      declinedAt: loftTime.nullable(),
    }),
  ),
  reason: z.string().optional().describe('When declined or voided'),
  signedDocument: loftFile,
  certificate: loftFile,
  createdAt: loftTime,
  expiresAt: loftTime,
  finishedAt: loftTime.nullable(),
});

export const pdfloftData = {
  'job.completed': loftJob('succeeded'),
  'job.failed': loftJob('failed').extend({ error: z.string().describe("The error's code") }),
  'document.created': loftDocument,
  'document.deleted': loftDocument,
  'signature.request_sent': loftSignature,
  'signature.viewed': loftSignature,
  'signature.signed': loftSignature,
  'signature.declined': loftSignature,
  'signature.completed': loftSignature,
  'signature.voided': loftSignature,
  'signature.expired': loftSignature,
};

const uvJob = z.object({
  id: z.string(),
  tool: z.string(),
  state: z.literal('done'),
  error: z.null(),
  outputs: z.array(z.object({ name: z.string(), size: z.int(), contentType: z.string() })),
});

export const uvpdfData = {
  'job.succeeded': z.object({ job: uvJob }),
  'job.failed': z.object({ job: uvJob.extend({ state: z.literal('failed'), error: z.string() }) }),
  'job.cancelled': z.object({ job: uvJob.extend({ state: z.literal('cancelled'), error: z.string() }) }),
  ping,
};

const baseFile = {
  url: z.string().describe('Needs no key, and lasts at least an hour after the request'),
  pages: z.int().nullable().describe('Null for a file that has no pages, such as text'),
  bytes: z.int(),
};
const basePdf = z.object({ id: z.string(), object: z.literal('pdf'), status: z.literal('completed'), ...baseFile });
const baseFiles = basePdf.extend({
  outputs: z
    .array(z.object({ name: z.string(), content_type: z.string(), ...baseFile }))
    .describe('Every file. `url`, `pages` and `bytes` are those of the first'),
});
const baseFailure = z.object({
  id: z.string(),
  object: z.literal('pdf'),
  status: z.literal('failed'),
  error: z.object({ code: z.string(), message: z.string() }),
});
const baseItem = { object: z.literal('batch_item'), batch_id: z.string(), index: z.int() };
const baseBatch = z.object({
  id: z.string(),
  object: z.literal('batch'),
  status: z.enum(['completed', 'failed']),
  counts: z.object({ total: z.int(), succeeded: z.int(), failed: z.int() }),
  url: z.string().nullable().describe('A ZIP of what succeeded, if anything did'),
});

export const pdfbaseData = {
  'pdf.completed': basePdf,
  'pdf.failed': baseFailure,
  'batch.completed': baseBatch,
  'batch.failed': baseBatch,
  'batch.item.completed': baseFiles.extend(baseItem),
  'batch.item.failed': baseFailure.extend(baseItem),
  'edit.completed': baseFiles,
  'edit.failed': baseFailure,
  'convert.completed': baseFiles,
  'convert.failed': baseFailure,
  'extract.completed': baseFiles,
  'extract.failed': baseFailure,
};

const storkTemplate = { template_id: z.int().optional(), template_name: z.string().optional() };
const storkFile = { filename: z.string(), size: z.int(), pdf_url: z.string(), pdf_url_expires_at: time };
const purchase = { purchase_url: z.string().optional().describe('Left out when the plan has none') };
const share = { threshold: z.number(), percentage: z.number() };

export const pdfstorkData = {
  'pdf.created': z.object({ ...storkTemplate, ...storkFile }),
  'pdf.failed': z.object({
    ...storkTemplate,
    error: z.string(),
    part: z.enum(['template', 'header', 'footer']).optional().describe('For a Twig error'),
    line: z.int().optional().describe('For a Twig error'),
  }),
  'pdf.merge': z.object({ template_ids: z.array(z.int()).optional(), ...storkFile }),
  'quota.warning': z.object({ ...share, current: z.int(), limit: z.int(), ...purchase }),
  'pack.warning': z.object({ ...share, pack_credits: z.int(), pack_total: z.int(), ...purchase }),
  'welcome_pack.granted': z.object({ credits: z.int(), ...purchase }),
  'quota.exhausted': z.object({ limit: z.int(), plan: z.string(), ...purchase }),
  'subscription.past_due': z.object({ grace_ends_at: time, manage_url: z.string().optional() }),
  ping,
};

/** From a profile's schemas to the type of each name's `data`. */
export type DataOf<Schemas> = { [Name in keyof Schemas]: z.output<Schemas[Name]> };
