import type { SignerFile, SignerView } from '../schemas.js';
import { apiUrl } from './api.js';
import { byId, make } from './dom.js';

const FILE_LABELS: Record<SignerFile, string> = {
  original: 'Download the unsigned document',
  signed: 'Download the signed document',
  certificate: 'Download the certificate',
};

export const localTime = (time: string): string =>
  new Date(time).toLocaleString('en-GB', { dateStyle: 'long', timeStyle: 'short' });

export function showNotice(heading: string, text: string): void {
  if (byId('notice-heading').textContent === heading) return;
  const wasSigning = !byId('request').hidden;
  byId<HTMLDialogElement>('decline-dialog').close();
  byId('request').hidden = true;
  byId('notice').hidden = false;
  byId('notice-heading').textContent = heading;
  byId('notice-text').textContent = text;
  document.title = heading;
  if (wasSigning) byId('notice-heading').focus();
}

/** For every state but `open`. */
export function showOutcome({ state, title, reason, files, mails_copy, expires_at }: SignerView): void {
  const later = mails_copy ? 'We will mail you the finished copy.' : 'Open this link again for the finished copy.';
  const kept =
    files.length > 0
      ? 'Keep both files for your records.'
      : 'Ask the sender for a copy: this link no longer gives one.';
  const [heading, text] = {
    signed: ['You have signed', `Others have yet to sign. ${later}`],
    sealing: ['Preparing your copy…', `Everyone has signed, so you can close this page. ${later}`],
    completed: ['Everyone has signed', kept],
    declined: [
      'This request was declined',
      reason ? 'You declined to sign, saying:' : 'Another signer declined, so it cannot be signed.',
    ],
    voided: ['This request was withdrawn', 'It can no longer be signed. The sender gave this reason:'],
    expired: ['This request has expired', `It was open until ${localTime(expires_at)}. Ask the sender for a new one.`],
  }[state as Exclude<typeof state, 'open'>] as [string, string];
  if (byId('notice-heading').textContent === heading) return;

  showNotice(heading, text);
  byId('notice-title').textContent = title;
  Object.assign(byId('notice-reason'), { textContent: reason, hidden: !reason });
  const link = (file: SignerFile): HTMLElement =>
    make(
      'a',
      { href: apiUrl(`/files/${file}`), className: file === 'signed' ? 'button primary' : 'button' },
      FILE_LABELS[file],
    );
  byId('downloads').replaceChildren(...files.map(link));
}
