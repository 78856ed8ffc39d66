import { type ReactNode, useId } from 'react';
import { Link } from 'wouter';
import type { Delivery, Endpoint } from '../../client/index.js';
import { api } from '../api/client.js';
import { LIVE, useEventTypes } from '../api/queries.js';
import { Badge } from '../ui/badge.js';
import { Options } from '../ui/field.js';
import { duration, textOf } from '../ui/format.js';
import { Filter, Listing, useParam } from '../ui/listing.js';
import { Section } from '../ui/page.js';
import { Empty } from '../ui/states.js';
import type { Columns } from '../ui/table.js';
import { Time } from '../ui/time.js';

/** `subject` names a row: by its event in an endpoint's history, and the other way round. */
export function deliveryColumns(heading: string, subject: (delivery: Delivery) => ReactNode): Columns<Delivery> {
  return {
    Status: { cell: ({ status }) => <Badge status={status} /> },
    [heading]: {
      kind: 'main',
      cell: (delivery) => (
        <>
          <Link href={`/deliveries/${delivery.id}`}>
            {subject(delivery)} {delivery.test && <span className="badge">Test</span>}
          </Link>
          {delivery.error && <small>{delivery.error}</small>}
          <small className="narrow">
            <Time at={delivery.created_at} />
          </small>
        </>
      ),
    },
    HTTP: { kind: 'end', cell: ({ response_status }) => response_status ?? '–' },
    Duration: {
      kind: 'end',
      wide: true,
      cell: ({ duration_ms }) => (duration_ms === null ? '–' : duration(duration_ms)),
    },
    Attempts: { kind: 'end', wide: true, cell: ({ attempt_count }) => attempt_count },
    'Next retry': {
      wide: true,
      cell: ({ status, next_attempt_at }) => <Time at={status === 'retrying' ? next_attempt_at : null} />,
    },
    Created: { wide: true, cell: ({ created_at }) => <Time at={created_at} /> },
  };
}

const columns = deliveryColumns('Event', ({ event_type }) => event_type);

/** Typed, not only chosen, because an account's own event types are in no catalogue. */
function TypeFilter({ profile }: { profile: string }): ReactNode {
  const [value, setValue] = useParam('event_type');
  const names = useEventTypes(profile).data?.map(({ type }) => type) ?? [];
  const list = useId();
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        setValue(textOf(new FormData(event.currentTarget), 'type'));
      }}
    >
      <input
        ref={(input) => {
          if (input && input !== document.activeElement) input.value = value;
        }}
        type="search"
        name="type"
        list={list}
        aria-label="Event type"
        placeholder="Any event type"
        autoComplete="off"
        onChange={({ target }) => (target.value === '' || names.includes(target.value)) && setValue(target.value)}
        onBlur={({ target }) => target.value.trim() !== value && setValue(target.value.trim())}
      />
      <datalist id={list}>
        <Options values={names} />
      </datalist>
    </form>
  );
}

export function History({ endpoint: { id, profile } }: { endpoint: Endpoint }): ReactNode {
  return (
    <Section
      title="Deliveries"
      actions={
        <>
          <Filter name="status" values={['success', 'failed', 'retrying', 'pending']} />
          <TypeFilter profile={profile} />
        </>
      }
    >
      <Listing<Delivery, Partial<Pick<Delivery, 'status' | 'event_type'>>>
        name={`deliveries to ${id}`}
        filters={['status', 'event_type']}
        read={(query) => api.deliveries.list(id, query)}
        columns={columns}
        refresh={LIVE}
        empty={
          <Empty title="Nothing has been sent yet">
            Send a test event to try your receiver. Deliveries appear here as they happen.
          </Empty>
        }
      />
    </Section>
  );
}
