import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { Endpoint } from '../../client/index.js';
import { api } from '../api/client.js';
import { Secret } from '../ui/copy-button.js';
import { Dialog, FormDialog } from '../ui/dialog.js';
import { Select } from '../ui/field.js';
import { SecretDialog } from '../ui/secret-dialog.js';
import { Failure, Loading } from '../ui/states.js';

export interface EndpointDialogProps {
  endpoint: Endpoint;
  onClose(): void;
}

export function NewSecret({ title, secret, onClose }: { title: string; secret: string; onClose(): void }): ReactNode {
  return (
    <SecretDialog title={title} noun="secret" value={secret} onClose={onClose}>
      Your receiver checks each request with this signing secret. Copy it now: some profiles never show it again.
    </SecretDialog>
  );
}

export function ShowSecret({ endpoint: { id }, onClose }: EndpointDialogProps): ReactNode {
  const { data, error, isPending } = useQuery({
    queryKey: ['secret', id],
    queryFn: () => api.webhooks.secret(id),
    gcTime: 0,
  });
  return (
    <Dialog title="Signing secret" onClose={onClose}>
      <Failure error={error} />
      {isPending && <Loading />}
      {data && <Secret value={data.secret} label="Copy secret" />}
    </Dialog>
  );
}

export function RegenerateSecret({ endpoint, onClose }: EndpointDialogProps): ReactNode {
  const [secret, setSecret] = useState('');
  if (secret) return <NewSecret title="New signing secret" secret={secret} onClose={onClose} />;
  return (
    <FormDialog
      title="Regenerate the secret?"
      verb="Regenerate"
      danger
      submit={(form) =>
        api.webhooks.rotateSecret(
          endpoint.id,
          form.has('overlap') ? { overlap_seconds: Number(form.get('overlap')) } : {},
        )
      }
      onDone={(answer) => setSecret(answer.secret)}
      onClose={onClose}
    >
      {endpoint.profile === 'standard' ? (
        <Select
          label="The old secret stops signing"
          name="overlap"
          defaultValue={86_400}
          hint="Until then each request carries both signatures, so you can update the receiver without a gap."
        >
          <option value={0}>Now</option>
          <option value={3600}>In 1 hour</option>
          <option value={86_400}>In 24 hours</option>
          <option value={604_800}>In 7 days</option>
        </Select>
      ) : (
        <p>The old secret stops signing at once. Your receiver will refuse requests until it has the new one.</p>
      )}
    </FormDialog>
  );
}
