import { useMutation } from '@tanstack/react-query';
import { type ComponentType, type ReactNode, useState } from 'react';
import type { Endpoint } from '../../client/index.js';
import { api } from '../api/client.js';
import { Menu } from '../ui/menu.js';
import { toast } from '../ui/toast.js';
import { Delete, Disable, Edit, Recover, SendTest } from './endpoint-dialogs.js';
import { nameOf } from './health.js';
import { type EndpointDialogProps, RegenerateSecret, ShowSecret } from './secret-dialogs.js';

export function useEnable({ id }: Endpoint): () => void {
  const { mutate } = useMutation({
    mutationFn: () => api.webhooks.update(id, { status: 'active' }),
    onSuccess: () => toast('Enabled. What has waited is being sent.'),
    onError: (error) => toast(error.message),
  });
  return () => mutate();
}

export function EndpointMenu({ endpoint }: { endpoint: Endpoint }): ReactNode {
  const [shown, setShown] = useState<{ Dialog: ComponentType<EndpointDialogProps> }>();
  const enable = useEnable(endpoint);
  const open = (Dialog: ComponentType<EndpointDialogProps>) => (): void => setShown({ Dialog });
  return (
    <>
      <Menu
        label={`Actions for ${nameOf(endpoint)}`}
        items={{
          'Send test event': open(SendTest),
          Edit: open(Edit),
          'Show secret': open(ShowSecret),
          'Regenerate secret': open(RegenerateSecret),
          'Recover failed deliveries': open(Recover),
          ...(endpoint.status === 'active' ? { Disable: open(Disable) } : { Enable: enable }),
          Delete: open(Delete),
        }}
      />
      {shown && <shown.Dialog endpoint={endpoint} onClose={() => setShown(undefined)} />}
    </>
  );
}
