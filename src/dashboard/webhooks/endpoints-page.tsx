import { type ReactNode, useState } from 'react';
import { Link, useLocation } from 'wouter';
import type { Endpoint } from '../../client/index.js';
import { api } from '../api/client.js';
import { SLOW } from '../api/queries.js';
import { Badge } from '../ui/badge.js';
import { DialogButton } from '../ui/dialog.js';
import { plural, words } from '../ui/format.js';
import { Listing } from '../ui/listing.js';
import { Page } from '../ui/page.js';
import { Empty } from '../ui/states.js';
import type { Columns } from '../ui/table.js';
import { EndpointForm } from './endpoint-form.js';
import { EndpointMenu } from './endpoint-menu.js';
import { healthOf, nameOf, troubleOf } from './health.js';
import { NewSecret } from './secret-dialogs.js';

const columns: Columns<Endpoint> = {
  Endpoint: {
    kind: 'main',
    cell(endpoint) {
      const trouble = troubleOf(endpoint);
      return (
        <>
          <Link href={`/webhooks/${endpoint.id}`}>{nameOf(endpoint)}</Link>
          <small>{endpoint.url}</small>
          {trouble && <small className={endpoint.failing_since ? 'whole bad-text' : 'whole'}>{trouble}</small>}
        </>
      );
    },
  },
  Health: { cell: (endpoint) => <Badge status={healthOf(endpoint)} /> },
  Events: { wide: true, cell: ({ events }) => (events.includes('*') ? 'All events' : plural(events.length, 'filter')) },
  Profile: { wide: true, cell: ({ profile }) => profile },
  Mode: { wide: true, cell: ({ mode }) => words(mode) },
  Actions: { kind: 'actions', cell: (endpoint) => <EndpointMenu endpoint={endpoint} /> },
};

export function AddEndpoint(): ReactNode {
  const [, navigate] = useLocation();
  const [created, setCreated] = useState<Endpoint & { secret: string }>();
  return (
    <>
      <DialogButton label="Add endpoint" className="primary">
        {(close) => (
          <EndpointForm
            title="Add an endpoint"
            verb="Create endpoint"
            submit={(settings) => api.webhooks.create(settings)}
            onClose={close}
            onDone={(endpoint) => {
              close();
              setCreated(endpoint);
            }}
          />
        )}
      </DialogButton>
      {created && (
        <NewSecret
          title="Endpoint created"
          secret={created.secret}
          onClose={() => navigate(`/webhooks/${created.id}`)}
        />
      )}
    </>
  );
}

export function EndpointsPage(): ReactNode {
  return (
    <Page title="Webhooks" lead="The addresses that your events are sent to." actions={<AddEndpoint />}>
      <Listing
        name="endpoints"
        read={(query) => api.webhooks.list(query)}
        columns={columns}
        refresh={SLOW}
        empty={
          <Empty title="No endpoints yet">
            Add the address of your receiver, and it gets a signed request for each event.
          </Empty>
        }
      />
    </Page>
  );
}
