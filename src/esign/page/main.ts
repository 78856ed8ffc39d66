import type { SignerView } from '../schemas.js';
import { call, type Refusal } from './api.js';
import { byId, make } from './dom.js';
import { setUpDeclining, setUpSigning } from './set-up-forms.js';
import { showDocument } from './show-document.js';
import { localTime, showNotice, showOutcome } from './show-notice.js';

const FIRST_POLL = 1000;
const SLOWEST_POLL = 30_000;

function showRequest(view: SignerView): void {
  const { title, sender, message, expires_at } = view;
  document.title = `Sign: ${title}`;
  byId('notice').hidden = true;
  byId('request').hidden = false;
  byId('asker').append(...(sender ? [make('bdi', {}, sender), ' asks you to sign'] : ['You are asked to sign']));
  byId('title').textContent = title;
  Object.assign(byId('message'), { textContent: message, hidden: !message });
  byId('expiry').textContent = `Open until ${localTime(expires_at)}`;
  setUpSigning(view, showDocument(view), show);
  setUpDeclining(show);
  reportView();
}

/** A tab that was opened in the background, or loaded ahead, has not been seen yet. */
function reportView(): void {
  if (document.hidden) document.addEventListener('visibilitychange', reportView, { once: true });
  // Signing does not depend on it, and the certificate says when no view was recorded.
  else call('/view', {}).catch(() => {});
}

function show(view: SignerView, wait = FIRST_POLL): void {
  byId('test-mode').hidden = view.livemode;
  if (view.state === 'open') showRequest(view);
  else showOutcome(view);
  if (view.state !== 'sealing' && view.state !== 'signed') return;
  setTimeout(async () => show(await call().catch(() => view), Math.min(wait * 1.2, SLOWEST_POLL)), wait);
}

call().then(show, ({ status, message }: Refusal) => {
  if (status !== 404) return showNotice('The document could not be opened', message);
  showNotice('This link is not valid', 'Check that you copied all of it, or ask the sender for it again.');
});
