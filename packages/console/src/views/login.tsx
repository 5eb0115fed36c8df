import { useLayoutEffect, useRef } from 'preact/hooks';
import { useApi } from '../api';
import { useAction } from '../asking';
import { Fault } from '../parts/notices';
import { Brand } from '../shell';

export function LoginView(props: { logins: readonly string[]; hasEnded: boolean; onLoggedIn: () => void }) {
  const { logins, hasEnded, onLoggedIn } = props;
  const api = useApi();
  const { isBusy, fault, perform } = useAction();
  const first = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    document.title = 'Log in · Brine';
    first.current?.focus();
  }, []);
  return (
    <main class="login">
      <Brand />
      <form
        class="card form"
        onSubmit={(event) => {
          event.preventDefault();
          const credentials = { eauth: logins[0], ...Object.fromEntries(new FormData(event.currentTarget)) };
          perform(() => api.logIn(credentials).then(onLoggedIn));
        }}
      >
        <h1>Log in</h1>
        {hasEnded && !fault && <p class="notice pending">Your session has ended. Log in to go on where you were.</p>}
        {logins.length === 0 && <p class="notice pending">The master’s external_auth has no login yet.</p>}
        <Fault fault={fault} />
        <label>
          User
          <input ref={first} name="username" autocomplete="username" autocapitalize="off" required />
        </label>
        <label>
          Password
          <input name="password" type="password" autocomplete="current-password" required />
        </label>
        {logins.length > 1 && (
          <label>
            Through
            <select name="eauth">
              {logins.map((login) => (
                <option key={login}>{login}</option>
              ))}
            </select>
          </label>
        )}
        <button class="primary" aria-busy={isBusy}>
          Log in
        </button>
      </form>
    </main>
  );
}
