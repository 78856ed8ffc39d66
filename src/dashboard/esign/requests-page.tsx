import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { SignatureRequest } from '../../client/index.js';
import { api } from '../api/client.js';
import { SLOW } from '../api/queries.js';
import { Badge } from '../ui/badge.js';
import { DialogButton } from '../ui/dialog.js';
import { Filter, Listing } from '../ui/listing.js';
import { Page } from '../ui/page.js';
import { Empty } from '../ui/states.js';
import type { Columns } from '../ui/table.js';
import { Time } from '../ui/time.js';
import { SendRequest } from './send-request.js';

const columns: Columns<SignatureRequest> = {
  Status: { cell: ({ status }) => <Badge status={status} /> },
  Request: {
    kind: 'main',
    cell: ({ id, title, signers }) => (
      <>
        <Link href={`/signature-requests/${id}`}>{title}</Link>
        <small>{signers.map(({ name }) => name).join(', ')}</small>
      </>
    ),
  },
  Signed: {
    kind: 'end',
    cell: ({ signers }) => `${signers.filter(({ signed_at }) => signed_at).length} of ${signers.length}`,
  },
  Sent: { wide: true, cell: ({ created_at }) => <Time at={created_at} /> },
};

export function RequestsPage(): ReactNode {
  return (
    <Page
      title="Signature requests"
      lead="Documents that were sent out to be signed."
      actions={
        <>
          <Filter name="status" values={['pending', 'completed', 'declined', 'voided', 'expired']} />
          <DialogButton label="New request" className="primary">
            {(close) => <SendRequest onClose={close} />}
          </DialogButton>
        </>
      }
    >
      <Listing<SignatureRequest, Partial<Pick<SignatureRequest, 'status'>>>
        name="signature requests"
        filters={['status']}
        read={(query) => api.signatureRequests.list(query)}
        columns={columns}
        refresh={SLOW}
        empty={
          <Empty title="No signature requests yet">Send a document to one signer or several, and follow it here.</Empty>
        }
      />
    </Page>
  );
}
