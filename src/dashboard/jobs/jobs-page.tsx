import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Job, JobStatus, Tool } from '../../client/index.js';
import { api } from '../api/client.js';
import { LIVE } from '../api/queries.js';
import { useTools } from '../tools/catalogue.js';
import { FIND_FILTERS, Filter, type Find, FindForm, toFindParams } from '../ui/filters.js';
import { duration, words } from '../ui/format.js';
import { Listing } from '../ui/listing.js';
import { Page, Tabs } from '../ui/page.js';
import { Empty } from '../ui/states.js';
import type { Columns } from '../ui/table.js';
import { Badge, Time } from '../ui/values.js';
import { explainJobError } from './plain-words.js';

export const JOB_STATUSES: JobStatus[] = ['awaiting_files', 'queued', 'running', 'succeeded', 'failed', 'cancelled'];

export const timeTaken = ({ created_at, finished_at }: Pick<Job, 'created_at' | 'finished_at'>): string | null =>
  finished_at && duration(Date.parse(finished_at) - Date.parse(created_at));

/** The API gives a cancelled item of a batch the status `failed`. */
export const statusOfJob = ({ status, error }: Job): JobStatus => (error?.code === 'cancelled' ? 'cancelled' : status);

export const toolsOf = ({ tool, steps }: Job): string => `${words(tool)}${steps ? ` + ${steps.length - 1} more` : ''}`;

/** Where the job came from, such as a line of a CSV file. People count a batch's items from 1. */
export const originOf = ({ label, index }: Job): string | undefined =>
  label ?? (index === undefined ? undefined : `Item ${index + 1}`);

function resultOf(job: Job): string {
  const [first, ...others] = job.outputs;
  if (!first) return job.error ? explainJobError(job.error, job) : job.id;
  return others.length > 0 ? `${first.name} and ${others.length} more` : first.name;
}

const jobColumns: Columns<Job> = {
  Status: { cell: ({ status }) => <Badge status={status} /> },
  Job: {
    kind: 'main',
    cell: (job) => (
      <>
        <Link href={`/jobs/${job.id}`}>
          {toolsOf(job)}
          {job.template_name && ` · ${job.template_name}`}
        </Link>
        <small>{resultOf(job)}</small>
      </>
    ),
  },
  Took: { kind: 'end', cell: (job) => timeTaken(job) ?? '–' },
  Created: { wide: true, cell: ({ created_at }) => <Time at={created_at} /> },
};

export function JobsFrame({ children }: { children: ReactNode }): ReactNode {
  return (
    <Page
      title="Jobs"
      lead="PDF work, for as long as its outputs are kept."
      actions={
        <Link href="/jobs/new" className="button primary">
          Run a tool
        </Link>
      }
    >
      <Tabs links={{ Jobs: '/jobs', Batches: '/batches' }} />
      {children}
    </Page>
  );
}

export function JobsPage(): ReactNode {
  const tools = useTools();
  return (
    <JobsFrame>
      <div className="section">
        <FindForm />
        <div className="row">
          <Filter name="status" values={JOB_STATUSES} />
          <Filter name="tool" values={tools.data?.map(({ name }) => name) ?? []} />
        </div>
        <Listing<Job, Find & { status?: JobStatus; tool?: Tool }>
          name="jobs"
          filters={['status', 'tool', ...FIND_FILTERS]}
          read={(query) => api.jobs.list(toFindParams(query))}
          columns={jobColumns}
          refresh={LIVE}
          empty={
            <Empty title="No jobs yet">
              <Link href="/start">Render a sample invoice</Link>, or send one to <code>POST /v1/jobs</code>.
            </Empty>
          }
        />
      </div>
    </JobsFrame>
  );
}
