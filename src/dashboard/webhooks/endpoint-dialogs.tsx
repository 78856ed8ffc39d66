import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { api } from '../api/client.js';
import { useEventTypes } from '../api/queries.js';
import { FormDialog } from '../ui/dialog.js';
import { Input, Options, Select } from '../ui/field.js';
import { localInputTime, plural, textOf } from '../ui/format.js';
import { Failure } from '../ui/states.js';
import { toast } from '../ui/toast.js';
import { EndpointForm } from './endpoint-form.js';
import { nameOf } from './health.js';
import type { EndpointDialogProps as Props } from './secret-dialogs.js';

export function SendTest({ endpoint, onClose }: Props): ReactNode {
  const [, navigate] = useLocation();
  const types = useEventTypes(endpoint.profile);
  return (
    <FormDialog
      title="Send a test event"
      verb="Send test"
      submit={(form) => api.webhooks.test(endpoint.id, { event: textOf(form, 'event') || undefined })}
      onDone={({ id }) => navigate(`/deliveries/${id}`)}
      onClose={onClose}
    >
      <Select
        label="Event"
        name="event"
        hint="It goes to this endpoint alone, is tried once, and never counts against its health."
      >
        <option value="">The profile's own test</option>
        <Options values={types.data?.map(({ type }) => type) ?? []} />
      </Select>
      <Failure error={types.error} />
    </FormDialog>
  );
}

export function Edit({ endpoint, onClose }: Props): ReactNode {
  return (
    <EndpointForm
      endpoint={endpoint}
      title="Edit the endpoint"
      verb="Save"
      submit={(settings) => api.webhooks.update(endpoint.id, settings)}
      onClose={onClose}
    />
  );
}

export function Disable({ endpoint, onClose }: Props): ReactNode {
  return (
    <FormDialog
      title="Disable this endpoint?"
      verb="Disable"
      danger
      submit={() => api.webhooks.update(endpoint.id, { status: 'disabled' })}
      onClose={onClose}
    >
      <p>
        Nothing is sent to <strong>{nameOf(endpoint)}</strong> until you enable it. Its events are kept for 30 days, and
        sent then.
      </p>
    </FormDialog>
  );
}

export function Recover({ endpoint, onClose }: Props): ReactNode {
  const submit = async (form: FormData): Promise<void> => {
    const until = textOf(form, 'until');
    const span = { since: new Date(textOf(form, 'since')), until: until ? new Date(until) : undefined };
    const { count } = await api.webhooks.recover(endpoint.id, span);
    toast(count ? `Sending ${plural(count, 'delivery', 'deliveries')} again.` : 'No delivery failed in that time.');
  };
  const since = Math.min(
    Date.now() - 86_400_000,
    endpoint.failing_since ? Date.parse(endpoint.failing_since) - 60_000 : Infinity,
  );
  return (
    <FormDialog title="Recover failed deliveries" verb="Recover" submit={submit} onClose={onClose}>
      <p>Everything that failed in this span is sent again, with the same event IDs.</p>
      <div className="pair">
        <Input label="Since" name="since" type="datetime-local" required defaultValue={localInputTime(since)} />
        <Input label="Until" name="until" type="datetime-local" hint="Leave it empty for now." />
      </div>
    </FormDialog>
  );
}

export function Delete({ endpoint, onClose }: Props): ReactNode {
  const [, navigate] = useLocation();
  return (
    <FormDialog
      title="Delete this endpoint?"
      verb="Delete"
      danger
      submit={() => api.webhooks.delete(endpoint.id)}
      onDone={() => {
        onClose();
        toast('Endpoint deleted.');
        navigate('/webhooks', { replace: true });
      }}
      onClose={onClose}
    >
      <p>
        <strong>{nameOf(endpoint)}</strong> is deleted with its history and all that still waits to be sent to it. This
        cannot be undone.
      </p>
    </FormDialog>
  );
}
