import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Endpoint } from '../../client/index.js';
import { api } from '../api/client.js';
import { LIVE } from '../api/queries.js';
import { Badge } from '../ui/badge.js';
import { Id } from '../ui/copy-button.js';
import { DialogButton } from '../ui/dialog.js';
import { duration, plural, words } from '../ui/format.js';
import { Facts, Page, Section } from '../ui/page.js';
import { LoadedPage, Notice } from '../ui/states.js';
import { AttemptsChart } from './attempts-chart.js';
import { SendTest } from './endpoint-dialogs.js';
import { EndpointMenu, useEnable } from './endpoint-menu.js';
import { healthOf, nameOf, troubleOf } from './health.js';
import { History } from './history.js';

export function Trouble({ endpoint }: { endpoint: Endpoint }): ReactNode {
  const enable = useEnable(endpoint);
  const trouble = troubleOf(endpoint);
  const isOff = endpoint.status === 'disabled';
  if (!trouble) return null;
  return (
    <Notice
      tone={endpoint.failing_since ? 'bad' : 'warn'}
      action={
        isOff && (
          <button type="button" onClick={enable}>
            Enable
          </button>
        )
      }
    >
      <strong>{trouble}</strong>
      {isOff || endpoint.held ? 'Deliveries wait, for up to 30 days.' : 'Open a delivery to see why.'}
    </Notice>
  );
}

function Settings({ endpoint }: { endpoint: Endpoint }): ReactNode {
  const { events, template_id, retry_schedule, max_in_flight, rate_limit, ordered } = endpoint;
  return (
    <Section title="Settings">
      <Facts
        of={{
          ID: <Id id={endpoint.id} />,
          Profile: endpoint.profile,
          Mode: words(endpoint.mode),
          Events: events.map((name) => (name === '*' ? 'All events' : name)).join(', '),
          Template: template_id && <Link href={`/templates/${template_id}`}>Template {template_id}</Link>,
          Timeout: duration(endpoint.timeout_seconds * 1000),
          Retries: retry_schedule.map((wait) => duration(wait * 1000)).join(', ') || 'None',
          Pace: `${ordered ? 'One at a time, in order' : `${plural(max_in_flight, 'request')} at once`}${rate_limit ? `, ${rate_limit} a second` : ''}`,
          Headers: Object.keys(endpoint.headers).join(', ') || null,
        }}
      />
    </Section>
  );
}

export function EndpointPage({ id }: { id: string }): ReactNode {
  const query = useQuery({ queryKey: ['endpoint', id], queryFn: () => api.webhooks.get(id), refetchInterval: LIVE });
  return (
    <LoadedPage noun="Endpoint" query={query}>
      {(endpoint) => (
        <Page
          title={nameOf(endpoint)}
          badge={<Badge status={healthOf(endpoint)} />}
          lead={<code>{endpoint.url}</code>}
          back={['/webhooks', 'Webhooks']}
          actions={
            <>
              <DialogButton label="Send test event">
                {(close) => <SendTest endpoint={endpoint} onClose={close} />}
              </DialogButton>
              <EndpointMenu endpoint={endpoint} />
            </>
          }
        >
          <Trouble endpoint={endpoint} />
          <div className="split overview">
            <AttemptsChart endpointId={id} />
            <Settings endpoint={endpoint} />
          </div>
          <History endpoint={endpoint} />
        </Page>
      )}
    </LoadedPage>
  );
}
