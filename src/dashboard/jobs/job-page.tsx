import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Batch, Job } from '../../client/index.js';
import { api } from '../api/client.js';
import { memberText } from '../api/json-text.js';
import { LIVE } from '../api/queries.js';
import { DownloadLink, Preview } from '../documents/preview.js';
import { EraseButton } from '../erasure/erase-button.js';
import { Code } from '../ui/code.js';
import { Id } from '../ui/copy-button.js';
import { DialogButton, FormDialog } from '../ui/dialog.js';
import { useParam } from '../ui/filters.js';
import { bytes, words } from '../ui/format.js';
import { Facts, Page, Section } from '../ui/page.js';
import { LoadedPage, Notice } from '../ui/states.js';
import { Table } from '../ui/table.js';
import { Badge, Time } from '../ui/values.js';
import { deliveryColumns } from '../webhooks/history.js';
import { originOf, statusOfJob, timeTaken } from './jobs-page.js';
import { explainJobError, inPlainWords } from './plain-words.js';

type Watched<Work> = Work & { metadataText: string };

const isDelivering = (work: Job | Batch | undefined): boolean =>
  work?.object === 'job' && work.deliveries.some(({ status }) => status === 'pending' || status === 'retrying');

/** Reads a job or a batch until it and its deliveries have ended, with its metadata as it was sent. */
export function useWork<Work extends Job | Batch>(kind: 'jobs' | 'batches', id: string): UseQueryResult<Watched<Work>> {
  return useQuery({
    queryKey: [kind, id],
    async queryFn(): Promise<Watched<Work>> {
      const text = await api.requestText('GET', `/v1/${kind}/${encodeURIComponent(id)}`);
      return { ...JSON.parse(text), metadataText: memberText(text, 'metadata') };
    },
    refetchInterval: ({ state }) => (state.data?.finished_at === null ? LIVE / 2 : isDelivering(state.data) && LIVE),
  });
}

export const Metadata = ({ of }: { of: Watched<Job | Batch> }): ReactNode =>
  of.metadata && <Code title="Metadata" text={of.metadataText} />;

function WithOutputs({ job, children }: { job: Job; children: ReactNode }): ReactNode {
  const [chosen, choose] = useParam('output', '0');
  const outputs = job.outputs.map((output, id) => ({ ...output, id }));
  const shown = outputs[Number(chosen)] ?? outputs[0];
  if (!shown) return children;
  return (
    <div className="split">
      <div className="stack">
        {children}
        <Section title="Outputs">
          <Table
            items={outputs}
            columns={{
              File: {
                kind: 'main',
                cell: ({ id, name }) =>
                  outputs.length === 1 ? (
                    <span>{name}</span>
                  ) : (
                    <button
                      type="button"
                      className="link"
                      aria-pressed={id === shown.id}
                      onClick={() => choose(String(id))}
                    >
                      {name}
                    </button>
                  ),
              },
              Pages: { kind: 'end', wide: true, cell: ({ pages }) => pages ?? '–' },
              Size: { kind: 'end', cell: ({ size }) => bytes(size) },
              Download: { kind: 'actions', cell: ({ url }) => <DownloadLink url={url} /> },
            }}
          />
        </Section>
      </div>
      <Section title="Preview">
        <Preview id={`${job.id}/${shown.id}`} file={shown} />
      </Section>
    </div>
  );
}

/** A job records only how it ended, so its steps have a state once it has succeeded, or one of them has failed. */
function stateOfStep({ status, error }: Job, index: number): string | undefined {
  if (status === 'succeeded') return status;
  if (error?.step === undefined) return undefined;
  if (index === error.step) return 'failed';
  return index < error.step ? 'succeeded' : 'skipped';
}

function Steps({ job }: { job: Job }): ReactNode {
  if (!job.steps) return null;
  return (
    <Section title="Steps">
      <Table
        items={job.steps.map((tool, id) => ({ id, tool, state: stateOfStep(job, id) }))}
        columns={{
          Step: { kind: 'main', cell: ({ id, tool }) => <span>{`${id + 1}. ${words(tool)}`}</span> },
          Result: { kind: 'end', cell: ({ state }) => (state ? <Badge status={state} /> : '–') },
        }}
      />
    </Section>
  );
}

/** The API's own words are what a developer finds in a log or searches the docs for, so they are one click away. */
function Troubles({ job }: { job: Job }): ReactNode {
  const { error, warnings } = job;
  if (!error && warnings.length === 0) return null;
  return (
    <>
      {error && (
        <Notice tone={statusOfJob(job) === 'cancelled' ? 'warn' : 'bad'}>
          <strong>{explainJobError(error, job)}</strong>
        </Notice>
      )}
      {warnings.length > 0 && (
        <Notice tone="warn">
          {warnings.map((warning) => (
            <p key={warning}>{inPlainWords(warning)}</p>
          ))}
        </Notice>
      )}
      <details className="fold">
        <summary>Details for developers</summary>
        {error && <Code title="Error" text={JSON.stringify(error)} />}
        {warnings.length > 0 && <Code title="Warnings" text={JSON.stringify(warnings)} />}
      </details>
    </>
  );
}

const deliveries = deliveryColumns('Address', ({ to }) => `${to?.method} ${to?.url}`);

export function JobPage({ id }: { id: string }): ReactNode {
  return (
    <LoadedPage noun="Job" query={useWork<Job>('jobs', id)}>
      {(job) => (
        <Page
          title={`${words(job.tool)} job`}
          badge={
            <output>
              <Badge status={statusOfJob(job)} />
            </output>
          }
          back={job.batch_id ? [`/batches/${job.batch_id}`, 'Batch'] : ['/jobs', 'Jobs']}
          actions={
            <>
              <EraseButton noun="job" subject={{ job_id: id }} back="/jobs" />
              {!job.finished_at && (
                <DialogButton label="Cancel job">
                  {(close) => (
                    <FormDialog
                      title="Cancel this job?"
                      verb="Cancel the job"
                      danger
                      submit={() => api.jobs.cancel(id)}
                      onClose={close}
                    >
                      <p>It stops at once and makes no output. Its credit is refunded.</p>
                    </FormDialog>
                  )}
                </DialogButton>
              )}
            </>
          }
        >
          {!job.finished_at && <progress aria-label="The job has not ended" />}
          <Troubles job={job} />
          {job.transient && (
            <p>
              This job came through Gotenberg's API without a webhook. Its result was only for that call, and no file of
              it is kept.
            </p>
          )}
          <WithOutputs job={job}>
            <Facts
              of={{
                ID: <Id id={id} />,
                Template: job.template_id && <Link href={`/templates/${job.template_id}`}>{job.template_name}</Link>,
                File: job.outputs.length === 0 && job.filename,
                From: originOf(job),
                'Kept as': job.outputs.length === 1 && job.outputs[0]?.document_id && (
                  <Link href={`/documents/${job.outputs[0].document_id}`}>{job.outputs[0].name}</Link>
                ),
                Created: <Time at={job.created_at} />,
                Took: timeTaken(job),
              }}
            />
            <Steps job={job} />
            <Metadata of={job} />
          </WithOutputs>
          {job.deliveries.length > 0 && (
            <Section title="Deliveries">
              <Table items={job.deliveries} columns={deliveries} />
            </Section>
          )}
        </Page>
      )}
    </LoadedPage>
  );
}
