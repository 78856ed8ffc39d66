import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useEffect } from 'react';
import { sessionApi } from '../api/client.js';
import { Input } from '../ui/field.js';
import { textOf } from '../ui/format.js';
import { Failure, Loading } from '../ui/states.js';
import logo from './logo.svg';

export function Doorway({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <main className="doorway stack">
      <img src={logo} alt="" width={40} height={40} />
      <h1>{title}</h1>
      {children}
    </main>
  );
}

export function SignIn(): ReactNode {
  const { mutate, error, variables, isPending, isSuccess } = useMutation({
    mutationFn: (proof: { token: string } | { api_key: string }) => sessionApi.account.signIn(proof),
    onSuccess: () => (location.pathname.endsWith('/sign-in') ? location.replace('/') : location.reload()),
  });
  useEffect(() => {
    const spendLink = (): void => {
      const token = location.hash.slice(1);
      if (!token || location.pathname !== '/sign-in') return;
      history.replaceState(null, '', location.pathname);
      mutate({ token });
    };
    spendLink();
    // A second link, opened in the same tab, changes only the fragment.
    addEventListener('hashchange', spendLink);
    return () => removeEventListener('hashchange', spendLink);
  }, [mutate]);

  if (isSuccess || (isPending && 'token' in variables))
    return (
      <Doorway title="Signing in">
        <Loading />
      </Doorway>
    );
  return (
    <Doorway title="Sign in to Paperhook">
      <title>Sign in · Paperhook</title>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          mutate({ api_key: textOf(new FormData(event.currentTarget), 'key') });
        }}
      >
        <Input
          label="API key"
          name="key"
          type="password"
          placeholder="phk_live_…"
          required
          hint="It is exchanged for a session, and not kept in the browser."
        />
        <Failure error={error} />
        <button type="submit" className="primary" aria-disabled={isPending}>
          Sign in
        </button>
      </form>
      <p className="muted">
        No key at hand? Run <code>paperhook sign-in</code> on the server for a one-time link.
      </p>
    </Doorway>
  );
}
