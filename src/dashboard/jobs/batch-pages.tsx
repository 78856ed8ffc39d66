import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Batch, Job, JobStatus } from '../../client/index.js';
import { countsOf, statusOfBatch } from '../../client/resources/batches.js';
import { api } from '../api/client.js';
import { LIVE } from '../api/queries.js';
import { DownloadLink } from '../documents/preview.js';
import { EraseButton } from '../erasure/erase-button.js';
import { Id } from '../ui/copy-button.js';
import { DialogButton, FormDialog } from '../ui/dialog.js';
import { FIND_FILTERS, Filter, type Find, FindForm, toFindParams, useParam } from '../ui/filters.js';
import { count, plural } from '../ui/format.js';
import { Listing } from '../ui/listing.js';
import { Facts, Page, Section } from '../ui/page.js';
import { Empty, LoadedPage, Notice } from '../ui/states.js';
import type { Columns } from '../ui/table.js';
import { Badge, Time } from '../ui/values.js';
import { Metadata, useWork } from './job-page.js';
import { JOB_STATUSES, JobsFrame, originOf, statusOfJob, timeTaken, toolsOf } from './jobs-page.js';
import { explainJobError } from './plain-words.js';

function tally(batch: Batch): string {
  const { succeeded, failed, cancelled, pending } = countsOf(batch);
  const others = Object.entries({ failed, cancelled, 'to go': pending }).filter(([, items]) => items > 0);
  return [`${count(succeeded)} succeeded`, ...others.map(([state, items]) => `${count(items)} ${state}`)].join(', ');
}

function itemFilter(status?: JobStatus): { status?: JobStatus; cancelled?: 'true' | 'false' } {
  if (status === 'cancelled') return { cancelled: 'true' };
  return status === 'failed' ? { status, cancelled: 'false' } : { status };
}

const itemColumns: Columns<Job> = {
  Status: { cell: (item) => <Badge status={statusOfJob(item)} /> },
  Item: {
    kind: 'main',
    cell: (item) => (
      <>
        <Link href={`/jobs/${item.id}`}>{item.outputs[0]?.name ?? item.filename ?? toolsOf(item)}</Link>
        <small className="whole">{originOf(item)}</small>
        {item.error && statusOfJob(item) === 'failed' && (
          <small className="whole bad-text">{explainJobError(item.error, item)}</small>
        )}
      </>
    ),
  },
  Tool: { wide: true, cell: toolsOf },
  Took: { kind: 'end', wide: true, cell: (item) => timeTaken(item) ?? '–' },
};

/** A few failures among thousands of items would be on none of the first pages. */
function FailedNotice({ batch }: { batch: Batch }): ReactNode {
  const [status, setStatus] = useParam('status');
  const { failed } = countsOf(batch);
  if (failed === 0 || status === 'failed') return null;
  const show = (
    <button type="button" onClick={() => setStatus('failed')}>
      Show {failed === 1 ? 'it' : 'them'}
    </button>
  );
  return (
    <Notice tone="bad" action={show}>
      {plural(failed, 'item')} failed.
    </Notice>
  );
}

function Progress({ batch }: { batch: Batch }): ReactNode {
  const { total, pending, succeeded, failed, cancelled } = countsOf(batch);
  return (
    <div
      className="meter"
      role="progressbar"
      aria-label="Items ended"
      aria-valuemax={total}
      aria-valuenow={total - pending}
      aria-valuetext={tally(batch)}
    >
      <i className="succeeded" style={{ flexGrow: succeeded }} />
      <i className="failed" style={{ flexGrow: failed }} />
      <i className="cancelled" style={{ flexGrow: cancelled }} />
      <i style={{ flexGrow: pending }} />
    </div>
  );
}

const columns: Columns<Batch> = {
  Status: { cell: (batch) => <Badge status={statusOfBatch(batch)} /> },
  Batch: {
    kind: 'main',
    cell: (batch) => (
      <>
        <Link href={`/batches/${batch.id}`}>Batch of {plural(batch.counts.total, 'item')}</Link>
        <small>{tally(batch)}</small>
      </>
    ),
  },
  Progress: { wide: true, cell: (batch) => <Progress batch={batch} /> },
  Created: { wide: true, cell: ({ created_at }) => <Time at={created_at} /> },
};

export function BatchesPage(): ReactNode {
  return (
    <JobsFrame>
      <FindForm label="ID" />
      <Listing<Batch, Find>
        name="batches"
        filters={FIND_FILTERS}
        read={(query) => api.batches.list(toFindParams(query))}
        columns={columns}
        refresh={LIVE}
        empty={
          <Empty title="No batches yet">
            Send many jobs in one call to <code>POST /v1/batches</code>.
          </Empty>
        }
      />
    </JobsFrame>
  );
}

export function BatchPage({ id }: { id: string }): ReactNode {
  return (
    <LoadedPage noun="Batch" query={useWork<Batch>('batches', id)}>
      {(batch) => (
        <Page
          title={`Batch of ${plural(batch.counts.total, 'item')}`}
          badge={
            <output>
              <Badge status={statusOfBatch(batch)} />
            </output>
          }
          lead={tally(batch)}
          back={['/batches', 'Batches']}
          actions={
            <>
              <EraseButton noun="batch" subject={{ batch_id: id }} back="/batches" />
              {batch.status === 'running' && (
                <DialogButton label="Cancel batch">
                  {(close) => (
                    <FormDialog
                      title="Cancel this batch?"
                      verb="Cancel the batch"
                      danger
                      submit={() => api.batches.cancel(id)}
                      onClose={close}
                    >
                      <p>
                        Items that have not ended are cancelled, and their credits are refunded. Finished outputs are
                        kept.
                      </p>
                    </FormDialog>
                  )}
                </DialogButton>
              )}
              {batch.zip && <DownloadLink url={batch.zip.url} label="Download ZIP" />}
            </>
          }
        >
          <Progress batch={batch} />
          <FailedNotice batch={batch} />
          <Facts of={{ ID: <Id id={id} />, Created: <Time at={batch.created_at} />, Took: timeTaken(batch) }} />
          <Metadata of={batch} />
          <Section title="Items" actions={<Filter name="status" values={JOB_STATUSES} />}>
            <Listing<Job, { status?: JobStatus }>
              name={`items of ${id}`}
              filters={['status']}
              read={({ status, ...page }) => api.batches.items(id, { ...page, ...itemFilter(status) })}
              columns={itemColumns}
              refresh={LIVE}
              empty={<Empty title="Its items have expired" />}
            />
          </Section>
        </Page>
      )}
    </LoadedPage>
  );
}
