import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import { api } from '../api/client.js';
import { FormDialog } from '../ui/dialog.js';
import { Input } from '../ui/field.js';
import { textOf } from '../ui/format.js';
import { Menu } from '../ui/menu.js';
import { forgetDraft } from './unsaved.js';

export function TemplateMenu({ id, name }: { id: number; name: string }): ReactNode {
  const [, navigate] = useLocation();
  const [open, setOpen] = useState<'rename' | 'delete'>();
  const close = (): void => setOpen(undefined);
  return (
    <>
      <Menu label="More actions" items={{ Rename: () => setOpen('rename'), Delete: () => setOpen('delete') }} />
      {open === 'rename' && (
        <FormDialog
          title="Rename the template"
          verb="Rename"
          submit={(form) => api.templates.update(id, { name: textOf(form, 'name') })}
          onClose={close}
        >
          <Input label="Name" name="name" required maxLength={200} defaultValue={name} />
        </FormDialog>
      )}
      {open === 'delete' && (
        <FormDialog
          title="Delete this template?"
          verb="Delete"
          danger
          submit={() => api.templates.delete(id)}
          onDone={() => {
            forgetDraft(id);
            navigate('/templates', { replace: true });
          }}
          onClose={close}
        >
          <p>
            New jobs that name <strong>{name}</strong> will be refused. This cannot be undone.
          </p>
        </FormDialog>
      )}
    </>
  );
}
