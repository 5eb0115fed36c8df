import { useLayoutEffect, useRef } from 'preact/hooks';
import { useApi } from '../../api';
import { useAction } from '../../asking';
import { Fault } from '../../parts/notices';
import { counted } from '../../words';
import { changeKeys, identityOf, type Key, type KeyAction } from './key-ring';

const CONSEQUENCES = {
  Accept:
    'An accepted minion gets its pillar and jobs. Compare each fingerprint with what salt-call --local key.finger prints on its host.',
  Reject: 'A rejected minion is cut off at once, and is refused until its key is accepted or deleted.',
  Delete: 'The master cuts the minion off and forgets its key. If it is still running, it will ask again.',
};

export interface Intent {
  readonly action: KeyAction;
  readonly keys: readonly Key[];
}

export function Confirmation({ action, keys, onDone, onClose }: Intent & { onDone: () => void; onClose: () => void }) {
  const api = useApi();
  const { isBusy, fault, perform } = useAction();
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const close = (): void => dialog.current?.close();
  const deed = `${action} ${counted(keys.length, 'key')}`;
  return (
    <dialog ref={dialog} class="card form" aria-labelledby="deed" onClose={onClose}>
      <h2 id="deed">{deed}?</h2>
      <p class="quiet">{CONSEQUENCES[action]}</p>
      <ul class="fingerprints">
        {keys.map((key) => (
          <li key={identityOf(key)}>
            <strong>{key.id}</strong> <code>{key.fingerprint}</code>
          </li>
        ))}
      </ul>
      <Fault fault={fault} />
      <p class="actions">
        <button autofocus onClick={close}>
          Cancel
        </button>
        <button
          class={action === 'Accept' ? 'primary' : 'danger'}
          aria-busy={isBusy}
          onClick={() => perform(() => changeKeys(api, action, keys).then(close).then(onDone))}
        >
          {deed}
        </button>
      </p>
    </dialog>
  );
}
