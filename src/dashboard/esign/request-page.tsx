import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { SignatureRequest } from '../../client/index.js';
import { api } from '../api/client.js';
import { LIVE } from '../api/queries.js';
import { DownloadLink } from '../documents/preview.js';
import { Badge } from '../ui/badge.js';
import { CopyButton, Id } from '../ui/copy-button.js';
import { DialogButton, FormDialog } from '../ui/dialog.js';
import { TextArea } from '../ui/field.js';
import { textOf } from '../ui/format.js';
import { Facts, Page, Section } from '../ui/page.js';
import { LoadedPage, Notice } from '../ui/states.js';
import { type Columns, Table } from '../ui/table.js';
import { Time } from '../ui/time.js';
import { Timeline } from './timeline.js';

const columns: Columns<Omit<SignatureRequest['signers'][number], 'status'> & { status: string }> = {
  Signer: {
    kind: 'main',
    cell: ({ name, email, mail, sign_url }) => (
      <>
        <span>{name}</span>
        <small>{email}</small>
        {mail?.error && mail.status !== 'sent' && (
          <small className="whole bad-text">
            Mail {mail.status}: {mail.error}
          </small>
        )}
        {sign_url && !mail && <small className="whole">No mail was sent. Pass the link on yourself.</small>}
      </>
    ),
  },
  Status: { cell: ({ status }) => <Badge status={status} /> },
  Link: { kind: 'actions', cell: ({ sign_url }) => sign_url && <CopyButton text={sign_url} label="Copy link" /> },
};

function VoidButton({ id }: { id: string }): ReactNode {
  return (
    <DialogButton label="Void">
      {(close) => (
        <FormDialog
          title="Void this request?"
          verb="Void request"
          danger
          submit={(form) => api.signatureRequests.void(id, { reason: textOf(form, 'reason') })}
          onClose={close}
        >
          <p>Nobody can sign it afterwards. This cannot be undone.</p>
          <TextArea
            label="Reason"
            name="reason"
            required
            maxLength={1000}
            hint="Signers see it when they open their link."
          />
        </FormDialog>
      )}
    </DialogButton>
  );
}

export function RequestPage({ id }: { id: string }): ReactNode {
  const query = useQuery({
    queryKey: ['signature request', id],
    queryFn: () => api.signatureRequests.get(id),
    refetchInterval: ({ state }) => state.data?.status === 'pending' && LIVE,
  });
  return (
    <LoadedPage noun="Signature request" query={query}>
      {(request) => {
        const { status, sealing, original_document, signed_document, certificate } = request;
        // Once it has ended, nobody's signature is awaited any more.
        const signers = request.signers.map((signer) => ({
          ...signer,
          status: status === 'pending' || signer.signed_at || signer.declined_at ? signer.status : 'not_signed',
        }));
        return (
          <Page
            title={request.title}
            badge={
              <output>
                <Badge status={status} />
              </output>
            }
            back={['/signature-requests', 'Signature requests']}
            actions={
              <>
                {status === 'pending' && !sealing && <VoidButton id={id} />}
                {original_document && <DownloadLink url={original_document.url} label="Original" />}
                {certificate && <DownloadLink url={certificate.url} label="Certificate" />}
                {signed_document && <DownloadLink url={signed_document.url} label="Signed PDF" />}
              </>
            }
          >
            {sealing && (
              <Notice tone={sealing.error ? 'bad' : 'warn'}>
                Everyone has signed, and the PDF is being sealed. {sealing.error}
              </Notice>
            )}
            <Facts
              of={{
                ID: <Id id={id} />,
                Document: <Link href={`/documents/${request.document_id}`}>{request.document_name}</Link>,
                Message: request.message,
                Expires: status === 'pending' && <Time at={request.expires_at} />,
              }}
            />
            <div className="split overview">
              <Section title="Signers">
                <Table items={signers} columns={columns} />
              </Section>
              <Section title="Timeline">
                <Timeline request={request} />
              </Section>
            </div>
          </Page>
        );
      }}
    </LoadedPage>
  );
}
