import { formatBytes, invalid, notFound, tooLarge } from '../../platform/api-error.js';
import { type Owner, ownerColumns } from '../../platform/http/api.js';
import { newId } from '../../platform/new-id.js';
import { findTemplate } from '../../templates/index.js';
import type { JobContext } from '../context.js';
import { findStoredInput } from '../find-stored-input.js';
import { nameInUrl } from '../run/download-input.js';
import type { StoredInput, TemplateFacts, Uploads } from '../stored-job.js';
import type { JobRow, TemplateCopyRow } from '../tables.js';
import { checkPrograms } from './check-programs.js';
import { type JobBody, readJobBody } from './read-job-body.js';

export interface GivenJob {
  body: JobBody;
  /** The body as JSON text. Finding it in a batch takes a pass over all items, so it is asked for only where needed. */
  bodyText(): string;
  metadata: string | null;
  /** The files that came with the call, for its first `upload` inputs. */
  fileKeys?: string[];
}

/** Turns the jobs of one call into rows. It refuses what is wrong, and stores nothing. */
export class Intake {
  readonly jobs: JobRow[] = [];
  readonly requests: { id: string; sealed: string }[] = [];
  readonly createdAt: number;
  readonly #templates = new Map<number, { name: string; content: string }>();
  #templateBytes = 0;

  constructor(
    readonly context: JobContext,
    readonly owner: Owner,
    readonly batchId: string | null,
  ) {
    this.createdAt = context.clock.now();
  }

  async add({ body, bodyText, metadata, fileKeys = [] }: GivenJob): Promise<JobRow> {
    const { context, batchId } = this;
    const at = batchId === null ? '' : `items[${this.jobs.length}].`;
    const request = readJobBody(context.limits, body, bodyText, at);
    if (body.preview && (this.owner.livemode || batchId !== null || body.save)) {
      throw invalid(`${at}preview`, 'is for a single job in test mode, without save. Use a test key, or leave it out.');
    }

    const names: string[] = [];
    const uploads: Uploads = {};
    const unusedKeys = [...fileKeys];
    for (const [index, input] of request.inputs.entries()) {
      names.push(await this.#nameOf(input, `${at}inputs[${index}]`));
      if (input.upload !== undefined) uploads[index] = unusedKeys.shift() ?? null;
    }
    const template_id = body.tool === 'render' ? body.options.template_id : undefined;
    const template_ids = request.inputs.flatMap((input) => input.template_id ?? []);
    let templates: TemplateFacts | null = template_ids.length > 0 ? { template_ids } : null;
    if (template_id) templates = { template_id, template_name: await this.#copyTemplate(template_id, `${at}options`) };
    if (context.worksHere) checkPrograms(context, body.tool, request, names);

    const keys = Object.values(uploads);
    const job: JobRow = {
      id: newId('job'),
      ...ownerColumns(this.owner),
      tool: body.tool,
      status: keys.includes(null) ? 'awaiting_files' : 'queued',
      batch_id: batchId,
      batch_index: batchId === null ? null : this.jobs.length,
      metadata,
      templates: templates && JSON.stringify(templates),
      uploads: keys.length > 0 ? JSON.stringify(uploads) : null,
      result: null,
      process_id: null,
      crashes: 0,
      is_preview: Number(body.preview ?? false),
      event_id: null,
      created_at: this.createdAt,
      finished_at: null,
      expires_at: null,
    };
    this.jobs.push(job);
    this.requests.push({ id: job.id, sealed: context.vault.encrypt(JSON.stringify(request)) });
    return job;
  }

  templateRows(): TemplateCopyRow[] {
    const holder_id = this.batchId ?? (this.jobs[0] as JobRow).id;
    return [...this.#templates].map(([template_id, { content }]) => ({ holder_id, template_id, content }));
  }

  async #nameOf(input: StoredInput, field: string): Promise<string> {
    if (input.upload !== undefined) return input.upload;
    if (input.url !== undefined) return nameInUrl(input.url);
    if (input.template_id !== undefined) return `${await this.#copyTemplate(input.template_id, field)}.pdf`;
    return (await findStoredInput(this.context, this.owner, input, field)).name;
  }

  /** Each template is read once, so all of a call's jobs get the same version of it. Returns its name. */
  async #copyTemplate(id: number, field: string): Promise<string> {
    const known = this.#templates.get(id);
    if (known) return known.name;
    const { database, limits } = this.context;
    const copy = await findTemplate(database, this.owner, id);
    if (!copy) throw notFound('template', id, `${field}.template_id`);
    const content = JSON.stringify(copy);
    this.#templateBytes += Buffer.byteLength(content);
    if (this.#templateBytes > limits.jobCallBytes) {
      throw tooLarge(`${field}.template_id`, `${formatBytes(limits.jobCallBytes)} for all the templates of one call`);
    }
    this.#templates.set(id, { name: copy.name, content });
    return copy.name;
  }
}
