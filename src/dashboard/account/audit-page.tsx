import type { ReactNode } from 'react';
import type { AuditEntry, AuditQuery } from '../../client/index.js';
import { sessionApi } from '../api/client.js';
import { FilterForm, FilterInput } from '../ui/filters.js';
import { Listing } from '../ui/listing.js';
import { Page } from '../ui/page.js';
import { Empty, LiveOnly } from '../ui/states.js';
import type { Columns } from '../ui/table.js';
import { Time } from '../ui/values.js';

const ACTIONS: Record<AuditEntry['action'], string> = {
  'key.created': 'Created a key',
  'key.revoked': 'Revoked a key',
  'sign_in_link.created': 'Made a sign-in link',
  'endpoint.created': 'Created an endpoint',
  'endpoint.changed': 'Changed an endpoint',
  'endpoint.deleted': 'Deleted an endpoint',
  'secret.read': 'Read a secret',
  'secret.rotated': 'Rotated a secret',
  'erasure.started': 'Started an erasure',
};

const ACTORS: Record<AuditEntry['actor']['type'], string> = {
  key: 'Key',
  session: 'Dashboard',
  portal: 'Portal',
  operator: 'Operator',
  server: 'Server',
};

const who = ({ actor }: AuditEntry): string =>
  [ACTORS[actor.type], actor.tenant && `of ${actor.tenant}`, actor.ip && `from ${actor.ip}`].filter(Boolean).join(' ');

function Details({ entry }: { entry: AuditEntry }): ReactNode {
  const { expires_at, ...others } = entry.details;
  return (
    <small className="whole">
      {[entry.object_id, ...Object.values(others).flat()].filter(Boolean).join(' · ')}
      {typeof expires_at === 'string' && (
        <>
          {' · expires '}
          <Time at={expires_at} />
        </>
      )}
    </small>
  );
}

const columns: Columns<AuditEntry> = {
  What: {
    kind: 'main',
    cell: (entry) => (
      <>
        <span>
          {ACTIONS[entry.action]}
          {!entry.livemode && ' (test)'}
        </span>
        <Details entry={entry} />
        <small>{who(entry)}</small>
      </>
    ),
  },
  'With key': { wide: true, cell: ({ actor }) => (actor.key_id ? <code>{actor.key_id}</code> : '–') },
  When: { cell: ({ created_at }) => <Time at={created_at} /> },
};

export function AuditPage(): ReactNode {
  return (
    <LiveOnly title="Audit log">
      <Page
        title="Audit log"
        lead="Who changed keys, endpoints and secrets, read a secret or erased something, for a year."
      >
        <FilterForm>
          <FilterInput label="Done to" name="object_id" placeholder="key_… or we_…" />
          <FilterInput label="Done with" name="key_id" placeholder="key_…" />
        </FilterForm>
        <Listing<AuditEntry, AuditQuery>
          name="audit log"
          filters={['object_id', 'key_id']}
          read={(query) => sessionApi.auditLog.list(query)}
          columns={columns}
          empty={<Empty title="Nothing has been logged" />}
        />
      </Page>
    </LiveOnly>
  );
}
