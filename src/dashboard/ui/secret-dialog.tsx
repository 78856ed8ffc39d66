import type { ReactNode } from 'react';
import { Secret } from './copy-button.js';
import { Dialog } from './dialog.js';

interface Props {
  title: string;
  noun: string;
  value: string;
  onClose(): void;
  children: ReactNode;
}

export function SecretDialog({ title, noun, value, onClose, children }: Props): ReactNode {
  return (
    <Dialog title={title} onClose={onClose}>
      <p>{children}</p>
      <Secret value={value} label={`Copy ${noun}`} />
      <button type="button" className="primary last" onClick={onClose}>
        Done
      </button>
    </Dialog>
  );
}
