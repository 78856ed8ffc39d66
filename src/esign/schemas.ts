import { z } from 'zod';
import { line, pageQuery, text, time } from '../platform/http/schemas.js';

const MAX_SIGNERS = 50;
const MAX_FIELDS = 500;
export const MAX_TEXT_LENGTH = 1000;

const reason = text(1000).trim().min(1, 'must not be empty');

const fieldBox = {
  type: z.enum(['signature', 'date', 'text']),
  page: z.int().min(1),
  x: z.number().min(0).describe('In points from the left of the page as displayed'),
  y: z.number().min(0).describe('In points from the top of the page as displayed'),
  width: z.number().min(8),
  height: z.number().min(8),
};

const newField = z.strictObject({
  ...fieldBox,
  name: line(100).optional().describe("A text field's label, and its key in `values`. By default `Text 1`, `Text 2`"),
  required: z.boolean().optional().describe('Whether a text field must be filled in. By default it must'),
});

const newSigner = z.strictObject({
  name: line(200),
  email: z.string().trim().max(254).regex(z.regexes.html5Email, 'must be one mail address, such as name@example.com'),
  order: z.int().min(0).max(1000).default(1).describe('The lowest are asked first; equal ones together'),
  fields: z.array(newField).default([]).describe('With no signature field, one goes on an added page'),
});

export const createBody = z.strictObject({
  document_id: text(100),
  title: line(255).optional().describe("By default the document's name"),
  message: text(5000).trim().optional(),
  expires_at: time.optional().describe('By default 30 days from now'),
  signers: z
    .array(newSigner)
    .min(1)
    .max(MAX_SIGNERS)
    .refine(
      (signers) => signers.flatMap(({ fields }) => fields).length <= MAX_FIELDS,
      `must have at most ${MAX_FIELDS} fields in all`,
    ),
});

export const reasonBody = z.strictObject({ reason });

export const signBody = z.strictObject({
  consent: z.literal(true, 'must be true: the signer has to agree to sign electronically'),
  typed_name: line(200)
    .regex(/[\p{L}\p{N}]/u, 'must hold a letter')
    .optional(),
  image: z.string().optional().describe('A PNG or JPEG, as base64 or a data URL'),
  values: z.record(z.string(), text(MAX_TEXT_LENGTH)).default({}).describe('For text fields, by their names'),
});

const status = z.enum(['pending', 'completed', 'declined', 'voided', 'expired']);

export const listQuery = pageQuery.extend({ status: status.optional() });

const field = z.object({
  ...fieldBox,
  name: z.string().optional(),
  required: z.boolean().optional(),
  max_length: z.int().optional().describe("What fits a text field's box legibly"),
});

const signerData = z.object({
  id: z.string(),
  name: z.string(),
  email: z.string(),
  order: z.int(),
  status: z.enum(['waiting', 'pending', 'signed', 'declined']).describe('`waiting` until their turn comes'),
  asked_at: time.nullable(),
  viewed_at: time.nullable(),
  signed_at: time.nullable(),
  declined_at: time.nullable(),
});

const mail = z.object({
  kind: z.enum(['invitation', 'copy']),
  status: z.enum(['queued', 'retrying', 'sent', 'failed', 'cancelled']),
  attempts: z.int(),
  error: z.string().nullable().describe('Why the latest attempt failed'),
  next_attempt_at: time.nullable(),
  sent_at: time.nullable(),
});

const signer = signerData.extend({
  fields: z.array(field),
  values: z.record(z.string(), z.string()).nullable().describe('What they wrote in their text fields'),
  sign_url: z.string().nullable().describe('While it is their turn. Whoever has it can sign'),
  mail: mail.nullable().describe('The latest mail to them. Null without a mail server, and in test mode'),
});

const fileData = z.object({ size: z.int(), sha256: z.string() });
const linkedFile = fileData.extend({ url: z.string(), url_expires_at: time });

const common = z.object({
  id: z.string(),
  object: z.literal('signature_request'),
  status,
  livemode: z.boolean(),
  title: z.string(),
  message: z.string().nullable(),
  document_id: z.string(),
  document_name: z.string(),
  document_sha256: z.string(),
  reason: z.string().nullable().describe('Why it was declined or voided'),
  created_at: time,
  expires_at: time,
  finished_at: time.nullable(),
});

export const signatureEventData = common.extend({
  signer_id: z.string().nullable().describe('Who viewed, signed or declined'),
  signers: z.array(signerData),
  signed_document: fileData.nullable(),
  certificate: fileData.nullable(),
});

export const signatureRequest = common
  .extend({
    signers: z.array(signer),
    sealing: z
      .object({ failures: z.int(), error: z.string().nullable() })
      .nullable()
      .describe('Set from the last signature until the finished files are ready'),
    original_document: linkedFile.nullable().describe('Null once the request has ended unsigned'),
    signed_document: linkedFile.nullable(),
    certificate: linkedFile.nullable(),
  })
  .meta({ id: 'SignatureRequest' });

export const signerFile = z.enum(['original', 'signed', 'certificate']);

export const signerView = z
  .object({
    state: z.enum(['open', 'signed', 'sealing', 'completed', 'declined', 'voided', 'expired']),
    livemode: z.boolean(),
    title: z.string(),
    sender: z.string().nullable(),
    message: z.string().nullable(),
    reason: z.string().nullable(),
    expires_at: time,
    signer: z.object({ name: z.string(), email: z.string(), fields: z.array(field) }),
    consent: z.string().describe('The words that the signer agrees to'),
    pages: z.array(z.object({ width: z.number(), height: z.number() })).describe('In points. Empty unless `open`'),
    filled: z.array(field.extend({ text: z.string() })).describe('What others have put in their fields so far'),
    files: z.array(signerFile).describe('What can be downloaded now'),
    mails_copy: z.boolean().describe('Whether the finished copy will be mailed'),
  })
  .meta({ id: 'SignerView' });

export type CreateSignatureRequest = z.input<typeof createBody>;
export type SignatureRequest = z.output<typeof signatureRequest>;
export type SignatureRequestStatus = z.output<typeof status>;
export type Signer = z.output<typeof signer>;
export type SignatureField = z.output<typeof field>;
/** The `data` of the seven `signature.*` events. */
export type SignatureEventData = z.output<typeof signatureEventData>;
/** All that one signer may know of a request. */
export type SignerView = z.output<typeof signerView>;
export type SignerFile = z.output<typeof signerFile>;
