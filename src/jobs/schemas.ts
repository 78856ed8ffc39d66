import { z } from 'zod';
import { renderOptions, type ToolName, toolOptions } from '../pdf/index.js';
import { pageQuery, text, time, waitSeconds } from '../platform/http/schemas.js';

const toolNames = Object.keys(toolOptions) as ToolName[];
const tool = z.enum(['render', ...toolNames]);
const jobStatus = z.enum(['awaiting_files', 'queued', 'running', 'succeeded', 'failed', 'cancelled']);

const jsonObject = z.record(z.string(), z.unknown(), 'must be a JSON object');
const metadata = jsonObject.describe('Your own JSON object. It comes back, in the job and its event, as you sent it');
const templateId = z.int().min(1).max(2_147_483_647);
const data = jsonObject.describe('The values for the template');
const address = z.url({ protocol: /^https?$/, error: 'must be an address such as https://example.com/a' }).max(8192);

const oneOf =
  (...names: string[]) =>
  (given: Record<string, unknown>, context: z.RefinementCtx): void => {
    if (names.filter((name) => given[name] !== undefined).length !== 1) {
      context.addIssue({ code: 'custom', message: `give exactly one of ${names.join(', ')}` });
    } else if (given.data !== undefined && given.template_id === undefined && given.twig === undefined) {
      context.addIssue({
        code: 'custom',
        path: ['data'],
        message: 'goes only with template_id, or with twig in a render',
      });
    }
  };

const jobInput = z
  .strictObject({
    upload: text(255).min(1).optional().describe('The name of a file that is sent as a `file` part, or later by PUT'),
    document_id: text(100).optional().describe('A document of the library'),
    job_id: text(100).optional().describe('An earlier job that has succeeded'),
    output: z.int().min(0).optional().describe("With `job_id`: which of that job's outputs, from 0, if it has several"),
    url: address.optional().describe('Fetched when the job runs'),
    template_id: templateId.optional().describe('A template, which is filled with `data` and rendered'),
    data: data.optional(),
    password: z.string().max(1000).optional().describe('Opens an encrypted PDF. Kept only until the job ends'),
  })
  .superRefine(oneOf('upload', 'document_id', 'job_id', 'url', 'template_id'))
  .refine((input) => input.output === undefined || input.job_id !== undefined, {
    path: ['output'],
    error: 'goes only with job_id',
  })
  .meta({ id: 'JobSource' });

const renderJobOptions = renderOptions
  .extend({
    html: z.string().min(1).optional().describe('The document'),
    url: address.optional().describe('The address of a page'),
    twig: z
      .string()
      .min(1)
      .optional()
      .describe('A template that is not stored. `header` and `footer` are then Twig too'),
    template_id: templateId.optional().describe('A stored template. Its options are the defaults of this job'),
    data: data.optional(),
  })
  .superRefine(oneOf('html', 'url', 'template_id', 'twig'));

const common = {
  preview: z.boolean().optional().describe('Test mode only: it sends no event, is in no list, and is kept for an hour'),
  save: z.boolean().optional().describe('Also keeps each PDF output as a document of the library'),
  metadata: metadata.nullish(),
};

const toolJob = <Name extends ToolName>(
  name: Name,
): z.ZodObject<
  typeof common & {
    tool: z.ZodLiteral<Name>;
    options: z.ZodOptional<(typeof toolOptions)[Name]>;
    inputs: z.ZodArray<typeof jobInput>;
  },
  z.core.$strict
> =>
  z.strictObject({
    tool: z.literal(name),
    options: toolOptions[name].optional() as z.ZodOptional<(typeof toolOptions)[Name]>,
    inputs: z.array(jobInput),
    ...common,
  });

export const createJobBody = z
  .discriminatedUnion(
    'tool',
    [
      z.strictObject({ tool: z.literal('render'), options: renderJobOptions, ...common }),
      toolJob('merge'),
      toolJob('split'),
      toolJob('watermark'),
      toolJob('compress'),
      toolJob('protect'),
      toolJob('unlock'),
      toolJob('rotate'),
      toolJob('convert'),
      toolJob('extract'),
    ],
    { error: ({ code }) => (code === 'invalid_union' ? `must be one of ${tool.options.join(', ')}` : undefined) },
  )
  .meta({ id: 'CreateJob' });

export const createBatchBody = z
  .strictObject({ items: z.array(createJobBody).min(1), metadata: metadata.nullish() })
  .meta({ id: 'CreateBatch' });

const link = { url: z.string().describe('Needs no key. Each read makes a fresh one'), url_expires_at: time };

const outputFacts = z.object({
  name: z.string(),
  size: z.int().describe('In bytes'),
  content_type: z.string(),
  pages: z.int().nullable().describe('Null for an output that has no pages, such as text'),
  document_id: z.string().optional().describe('The document that `save` made of it'),
});

const jobError = z
  .object({
    code: z.string(),
    message: z.string(),
    part: z.enum(['template', 'header', 'footer']).optional().describe('For a Twig error'),
    line: z.int().optional().describe('For a Twig error'),
  })
  .meta({ id: 'JobError' });

const jobFacts = z.object({
  id: z.string(),
  object: z.literal('job'),
  tool,
  status: jobStatus,
  livemode: z.boolean(),
  results: z.int().describe('The number of outputs'),
  outputs: z.array(outputFacts),
  error: jobError.nullable().describe('Why it failed or was cancelled'),
  warnings: z.array(z.string()),
  metadata: metadata.nullable(),
  created_at: time,
  finished_at: time.nullable(),
  template_id: z.int().optional().describe('For a render from a template'),
  template_name: z.string().optional(),
  template_ids: z.array(z.int()).optional().describe('The templates among its inputs, in order'),
});

const place = { batch_id: z.string(), index: z.int().describe('Its place in the batch, from 0') };
const linked = { outputs: z.array(outputFacts.extend(link).meta({ id: 'JobOutput' })) };

export const jobEventData = jobFacts;
export const batchItemEventData = jobFacts.extend(place);
export const jobSchema = jobFacts.extend({ ...linked, ...z.object(place).partial().shape }).meta({ id: 'Job' });
export const batchItemSchema = jobFacts.extend({ ...linked, ...place }).meta({ id: 'BatchItem' });

export const batchEventData = z.object({
  id: z.string(),
  object: z.literal('batch'),
  status: z.enum(['running', 'completed', 'failed']).describe('`failed` once it has ended with any failed item'),
  livemode: z.boolean(),
  counts: z.object({ total: z.int(), pending: z.int(), succeeded: z.int(), failed: z.int() }),
  metadata: metadata.nullable(),
  created_at: time,
  finished_at: time.nullable(),
});

export const batchSchema = batchEventData
  .extend({ zip: z.object(link).nullable().describe('The outputs of all that has succeeded, once any item has') })
  .meta({ id: 'Batch' });

export const waitQuery = z.strictObject({ wait: waitSeconds.describe('Seconds to wait for it to end, up to 60') });
export const listJobsQuery = pageQuery.extend({ status: jobStatus.optional(), tool: tool.optional() });
export const listItemsQuery = pageQuery.extend({
  cursor: z.coerce.number().int().min(0).max(2_147_483_647).optional().describe('The `next_cursor` of the page before'),
  status: jobStatus.optional(),
});

export type Tool = z.output<typeof tool>;
export type JobStatus = z.output<typeof jobStatus>;
export type JobInput = z.input<typeof jobInput>;
export type CreateJob = z.input<typeof createJobBody>;
export type CreateBatch = z.input<typeof createBatchBody>;
export type JobError = z.output<typeof jobError>;
export type Job = z.output<typeof jobSchema>;
export type JobOutput = Job['outputs'][number];
export type BatchItem = z.output<typeof batchItemSchema>;
export type Batch = z.output<typeof batchSchema>;
export type JobEventData = z.output<typeof jobEventData>;
export type BatchItemEventData = z.output<typeof batchItemEventData>;
export type BatchEventData = z.output<typeof batchEventData>;
