import { readOperatorSeal } from '../../esign/index.js';
import { checkSealIdentity } from '../../pdf/index.js';
import { DAY, SECOND, systemClock } from '../../platform/clock.js';
import { proxyFor } from '../../platform/outbound/index.js';
import type { Settings } from '../settings.js';
import type { Finding } from './check.js';

const PATIENCE = 10 * SECOND;

export async function checkMail(settings: Settings): Promise<Finding> {
  const url = settings.smtpUrl;
  if (!url) return 'Off. With PAPERHOOK_SMTP_URL and PAPERHOOK_MAIL_FROM, signers get their links by mail.';
  const { createTransport } = await import('nodemailer');
  const { host, hostname } = new URL(url);
  const proxy = proxyFor(settings, hostname);
  await createTransport({ url, proxy, connectionTimeout: PATIENCE, greetingTimeout: PATIENCE, socketTimeout: PATIENCE })
    .verify()
    .catch(({ message }: Error) => {
      throw new Error(`Cannot sign in to ${host}: ${message}. Check PAPERHOOK_SMTP_URL.`);
    });
  return `${host} let us in. No mail was sent.`;
}

export async function checkSeal({ sealP12, sealPassword = '' }: Settings): Promise<Finding> {
  if (!sealP12) return "Paperhook's own, which PDF readers do not trust. Set PAPERHOOK_SEAL_P12 to use yours.";
  const now = systemClock.now();
  const identity = await readOperatorSeal(sealP12, sealPassword, now);
  const { subject, expiresAt } = await checkSealIdentity(identity, new Date(now));
  const found = `${subject}, valid until ${expiresAt.toISOString()}.`;
  return expiresAt.getTime() - now < 30 * DAY ? { warning: `${found} Renew it: the server needs it to start.` } : found;
}
