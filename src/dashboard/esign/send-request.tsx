import { useQuery } from '@tanstack/react-query';
import { Plus, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link, useLocation } from 'wouter';
import type { Document, SignatureRequest } from '../../client/index.js';
import { api } from '../api/client.js';
import { FormDialog } from '../ui/dialog.js';
import { Choice, Input, Select, TextArea } from '../ui/field.js';
import { textOf } from '../ui/format.js';
import { Failure } from '../ui/states.js';

function DocumentChoice(): ReactNode {
  const { data, error } = useQuery({
    queryKey: ['newest documents'],
    queryFn: () => api.documents.list({ limit: 100 }),
  });
  const hint =
    data?.data.length === 0
      ? 'There is none yet. Upload one under'
      : 'For one that is not listed, upload or open it under';
  return (
    <>
      <Select
        label="Document"
        name="document_id"
        required
        hint={
          <>
            {hint} <Link href="/documents">Documents</Link>.
          </>
        }
      >
        {data?.data.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </Select>
      <Failure error={error} />
    </>
  );
}

export function SendRequest({ document, onClose }: { document?: Document; onClose(): void }): ReactNode {
  const [, navigate] = useLocation();
  const [rows, setRows] = useState([0]);
  const submit = (form: FormData): Promise<SignatureRequest> => {
    const expires = textOf(form, 'expires');
    return api.signatureRequests.create({
      document_id: document?.id ?? textOf(form, 'document_id'),
      title: textOf(form, 'title') || undefined,
      message: textOf(form, 'message') || undefined,
      expires_at: expires ? new Date(expires).toISOString() : undefined,
      signers: rows.map((row, index) => ({
        name: textOf(form, `name${row}`),
        email: textOf(form, `email${row}`),
        order: form.has('in_order') ? index + 1 : 1,
      })),
    });
  };
  return (
    <FormDialog
      title="Request signatures"
      verb="Send request"
      wide
      submit={submit}
      onDone={({ id }) => navigate(`/signature-requests/${id}`)}
      onClose={onClose}
    >
      {!document && <DocumentChoice />}
      <div className="pair">
        <Input label="Title" name="title" maxLength={255} placeholder={document?.name ?? "The document's name"} />
        <Input label="Expires" name="expires" type="datetime-local" hint="In 30 days, if left empty." />
      </div>
      <TextArea label="Message" name="message" rows={2} maxLength={5000} />
      <fieldset>
        <legend>Signers</legend>
        {rows.map((row, index) => (
          <div key={row} className="signer">
            <div className="pair">
              <Input label={`Name ${index + 1}`} name={`name${row}`} required maxLength={200} />
              <Input label={`Email ${index + 1}`} name={`email${row}`} type="email" required />
            </div>
            {rows.length > 1 && (
              <button
                type="button"
                className="icon"
                aria-label={`Remove signer ${index + 1}`}
                onClick={() => setRows(rows.filter((other) => other !== row))}
              >
                <X />
              </button>
            )}
          </div>
        ))}
        <div className="row spread">
          <button type="button" onClick={() => setRows([...rows, Math.max(...rows) + 1])}>
            <Plus /> Add signer
          </button>
          {rows.length > 1 && <Choice name="in_order">Ask them one after another</Choice>}
        </div>
        <small>Signatures go on a page that is added at the end. Use the API to place fields.</small>
      </fieldset>
    </FormDialog>
  );
}
