import { EventEmitter, once } from 'node:events';
import { simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';
import { onTestFinished } from 'vitest';

/** A real SMTP server on loopback that wants a password. Assign `refusal` to have it turn mail down. */
export async function startMailServer() {
  const arrivals = new EventEmitter();
  const server = new SMTPServer({
    disabledCommands: ['STARTTLS'],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 100,
    onAuth: ({ username, password }, _, done) =>
      password === 'p@ss' ? done(null, { user: username }) : done(new Error('Wrong password')),
    async onData(stream, { envelope }, done) {
      const mail = { ...(await simpleParser(stream)), recipients: envelope.rcptTo.map(({ address }) => address) };
      if (mailbox.refusal) return done(Object.assign(new Error(mailbox.refusal(mail)), { responseCode: 554 }));
      mailbox.mails.push(mail);
      done();
      arrivals.emit('mail');
    },
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => new Promise((resolve) => server.close(resolve)));

  const mailbox = {
    env: {
      PAPERHOOK_SMTP_URL: `smtp://user:p%40ss@127.0.0.1:${server.server.address().port}`,
      PAPERHOOK_MAIL_FROM: 'Lettings <sign@example.com>',
    },
    mails: [],
    refusal: null,
    async received(count: number) {
      while (mailbox.mails.length < count) await once(arrivals, 'mail');
      return mailbox.mails;
    },
  };
  return mailbox;
}

export const linkIn = (mail) => /http\S+\/sign\/\w+/.exec(mail.text)[0];
