import { BrineError, type KeyRecord, type KeyState } from '@brine/core';
import { KeysChangedError, type Store } from '@brine/store';
import type { KeyChange } from '@brine/transport';
import { planImport, type VouchedKey } from './key-import';

/** Anyone who reaches the port can add a pending key. */
const MAX_PENDING_KEYS = 20_000;
const MOST_TRIES = 5;

/** The rules by which keys change state. `salt-key` uses them directly when the master is not running. */
export class KeyDesk {
  readonly #store: Store;
  /** The latest decision that is under way for each id. */
  readonly #turns = new Map<string, Promise<unknown>>();

  constructor(store: Store) {
    this.#store = store;
  }

  /** Judges a key that a minion has proved to hold, and records it if it is new. */
  judge(id: string, publicKey: string, autoAccept: boolean): Promise<KeyState> {
    return this.#inTurn(id, async (known) => {
      const standing = known.find(({ state }) => state !== 'denied');
      const state = verdictOn(publicKey, standing, autoAccept);
      if (known.some((key) => isSameKey(key, { id, publicKey, state }))) return state;
      if (state === 'pending' && (await this.#store.countKeys('pending')) >= MAX_PENDING_KEYS) {
        throw new BrineError(`the master already holds ${MAX_PENDING_KEYS} pending keys`);
      }
      const remove = known.filter((key) => key.publicKey === publicKey);
      await this.#store.editKeys({ remove, put: [{ id, publicKey, state }], seen: known });
      return state;
    });
  }

  /** Gives the keys that were changed. One that is no longer as the operator saw it is left alone. */
  async change({ action, keys }: KeyChange): Promise<KeyRecord[]> {
    const changed = keys.map((key) =>
      this.#inTurn(key.id, async (known) => {
        if (!known.some((each) => isSameKey(each, key))) return [];
        if (action === 'delete') await this.#store.editKeys({ remove: [key], seen: known });
        else {
          // A denied key that is accepted or rejected takes the place of the one that stood for its id.
          const remove = key.state === 'denied' ? known : [key];
          await this.#store.editKeys({
            remove,
            put: [{ ...key, state: action === 'accept' ? 'accepted' : 'rejected' }],
            seen: known,
          });
        }
        return [key];
      }),
    );
    return (await Promise.all(changed)).flat();
  }

  /** Accepts all of the keys in one commit, or none. Gives the records that it wrote. */
  import(keys: readonly VouchedKey[]): Promise<readonly KeyRecord[]> {
    const ids = keys.map(({ id }) => id);
    return this.#inTurnOfAll(ids, async () => {
      const known = await this.#store.keys();
      const edit = planImport(keys, known);
      const touched = new Set(edit.put.map(({ id }) => id));
      await this.#store.editKeys({ ...edit, seen: known.filter(({ id }) => touched.has(id)) });
      return edit.put;
    });
  }

  /** Two keys that arrive together for one id must not both find it free. */
  #inTurn<T>(id: string, decide: (known: KeyRecord[]) => Promise<T>): Promise<T> {
    return this.#inTurnOfAll([id], async () => decide(await this.#store.keys(id)));
  }

  #inTurnOfAll<T>(ids: readonly string[], decide: () => Promise<T>): Promise<T> {
    const decision = Promise.all(ids.flatMap((id) => this.#turns.get(id) ?? [])).then(() => untilUndisturbed(decide));
    const turn: Promise<unknown> = Promise.allSettled([decision]).then(() => {
      for (const id of ids) if (this.#turns.get(id) === turn) this.#turns.delete(id);
    });
    for (const id of ids) this.#turns.set(id, turn);
    return decision;
  }
}

/** Another master may change the same keys between the reading and the writing. */
async function untilUndisturbed<T>(decide: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await decide();
    } catch (error) {
      if (!(error instanceof KeysChangedError) || tries === MOST_TRIES) throw error;
    }
  }
}

function verdictOn(publicKey: string, standing: KeyRecord | undefined, autoAccept: boolean): KeyState {
  if (standing && standing.publicKey !== publicKey) return 'denied';
  if (standing && standing.state !== 'pending') return standing.state;
  return autoAccept ? 'accepted' : 'pending';
}

function isSameKey(one: KeyRecord, other: KeyRecord): boolean {
  return one.publicKey === other.publicKey && one.state === other.state;
}
