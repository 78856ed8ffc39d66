import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import type { TemplateSummary } from '../../client/index.js';
import { api } from '../api/client.js';
import { invoiceData, invoiceTwig } from '../start/sample-invoice.js';
import { DialogButton, FormDialog } from '../ui/dialog.js';
import { Input } from '../ui/field.js';
import { textOf } from '../ui/format.js';
import { Listing } from '../ui/listing.js';
import { Page } from '../ui/page.js';
import { Empty } from '../ui/states.js';
import type { Columns } from '../ui/table.js';
import { Time } from '../ui/time.js';

const columns: Columns<TemplateSummary> = {
  Name: { kind: 'main', cell: ({ id, name }) => <Link href={`/templates/${id}`}>{name}</Link> },
  ID: { kind: 'end', cell: ({ id }) => id },
  Changed: { cell: ({ updated_at }) => <Time at={updated_at} /> },
};

export function TemplatesPage(): ReactNode {
  const [, navigate] = useLocation();
  return (
    <Page
      title="Templates"
      lead="HTML with Twig, filled with your data for each render."
      actions={
        <DialogButton label="New template" className="primary">
          {(close) => (
            <FormDialog
              title="New template"
              verb="Create template"
              submit={(form) =>
                api.templates.create({ name: textOf(form, 'name'), html: invoiceTwig, sample_data: invoiceData })
              }
              onDone={({ id }) => navigate(`/templates/${id}`)}
              onClose={close}
            >
              <Input
                label="Name"
                name="name"
                required
                maxLength={200}
                hint="It starts as a small invoice, for you to change."
              />
            </FormDialog>
          )}
        </DialogButton>
      }
    >
      <Listing
        name="templates"
        read={(query) => api.templates.list(query)}
        columns={columns}
        empty={<Empty title="No templates yet">Make one here, then render it by its ID with your data.</Empty>}
      />
    </Page>
  );
}
