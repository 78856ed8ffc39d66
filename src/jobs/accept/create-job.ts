import type { FastifyRequest } from 'fastify';
import { toolInputCounts } from '../../pdf/index.js';
import { parseInput } from '../../platform/http/parse-input.js';
import { receiveForm } from '../../platform/http/receive-files.js';
import type { JobContext } from '../context.js';
import { presentJob } from '../present-job.js';
import { createJobBody, type Job } from '../schemas.js';
import { acceptOnce } from './accept-once.js';
import { type GivenJob, Intake } from './intake.js';
import { readMetadata } from './read-job-body.js';
import { readJobForm } from './read-job-form.js';
import { storeJobs } from './store-jobs.js';

export async function createJob(context: JobContext, request: FastifyRequest): Promise<Job> {
  const { files, limits } = context;
  const accept = (given: GivenJob, content?: string): Promise<Job> => {
    const intake = new Intake(context, request.caller, null);
    return acceptOnce(context, request, {
      checking: intake.add(given),
      content,
      async store(tx, job) {
        await storeJobs(context, tx, intake);
        await files.keep(tx, given.fileKeys ?? []);
        return presentJob(context, job);
      },
    });
  };

  if (request.isMultipart()) {
    const maxFiles = toolInputCounts.merge.max;
    return receiveForm(context, request, { maxFiles }, (form) => accept(readJobForm(limits, form), form.content));
  }
  const body = parseInput(createJobBody, request.body);
  return accept({
    body,
    bodyText: () => request.bodyText,
    metadata: body.metadata ? readMetadata(limits, request.bodyText, '') : null,
  });
}
