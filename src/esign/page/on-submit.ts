import type { SignerView } from '../schemas.js';
import { call, Refusal } from './api.js';
import { byId } from './dom.js';

/** What the signer has yet to do, and where. */
export class Omission extends Error {
  constructor(
    message: string,
    readonly control: HTMLElement,
  ) {
    super(message);
  }
}

/** Posts what `read` returns, once at a time, and shows the outcome or what went wrong. */
export function onSubmit(
  form: HTMLElement,
  action: 'sign' | 'decline',
  read: () => object,
  show: (view: SignerView) => void,
): void {
  const errorLine = byId(`${action}-error`);
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.getAttribute('aria-busy') === 'true') return;
    form.setAttribute('aria-busy', 'true');
    errorLine.textContent = '';
    try {
      const answer = call(`/${action}`, read()).catch((error: unknown) => {
        // The request has moved on since the page was opened, so say where it stands now.
        if (error instanceof Refusal && error.status === 409) return call();
        throw error;
      });
      show(await answer);
    } catch (error) {
      errorLine.textContent = (error as Error).message;
      if (error instanceof Omission) error.control.focus();
    } finally {
      form.removeAttribute('aria-busy');
    }
  };
}
