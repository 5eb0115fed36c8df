import type { ComponentChildren } from 'preact';
import { useEffect } from 'preact/hooks';
import { useLocation } from 'preact-iso/router';
import { addressOf, ROOT } from './addresses';
import { useApi } from './api';
import { useAction } from './asking';
import { Fault } from './parts/notices';

const SECTIONS = { fleet: 'Fleet', jobs: 'Jobs', run: 'Run', keys: 'Keys' };

export function Brand() {
  return (
    <span class="brand">
      <img src={`${ROOT}/icon.svg`} alt="" width={24} height={24} />
      Brine
    </span>
  );
}

export function Shell(props: { user: string; onLoggedOut: () => void; children: ComponentChildren }) {
  const api = useApi();
  const leaving = useAction();
  const [, , current = 'fleet'] = useLocation().path.split('/');
  useEffect(() => {
    addEventListener('keydown', focusSearchOnSlash);
    return () => removeEventListener('keydown', focusSearchOnSlash);
  }, []);
  return (
    <>
      <header class="top">
        <Brand />
        <nav aria-label="Sections">
          {Object.entries(SECTIONS).map(([section, label]) => (
            <a key={section} href={addressOf([section])} aria-current={section === current ? 'page' : undefined}>
              {label}
            </a>
          ))}
        </nav>
        <span class="quiet user">{props.user}</span>
        <button class="plain" onClick={() => leaving.perform(() => api.logOut().then(props.onLoggedOut))}>
          Log out
        </button>
      </header>
      <main>
        <Fault fault={leaving.fault} />
        {props.children}
      </main>
    </>
  );
}

function focusSearchOnSlash(event: KeyboardEvent): void {
  if (event.key !== '/' || event.ctrlKey || event.metaKey || event.target instanceof HTMLInputElement) return;
  const box = document.querySelector<HTMLInputElement>('main input[type=search]');
  if (box) event.preventDefault();
  box?.focus();
}
