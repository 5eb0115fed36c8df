import { stripVTControlCharacters } from 'node:util';
import { minionIdSchema } from '@brine/config';
import { BrineError, describePlace, isDict, repr, str, type Value } from '@brine/core';
import { parseJsonSequence, parseYamlDocument, placeAt } from '@brine/formats';
import type { VouchedKey } from '@brine/master';
import { keyTextSchema } from '@brine/transport';

/** Where `cmd.run_all`, `salt-call` and `--full-return` put the value. */
const WRAPPERS = ['stdout', 'local', 'ret'];
/** A key on a line of its own, as any of the outputters of `salt-call` leaves it. */
const KEY_LINE = /^[ {]*(?:"?local"?: *)?"?([\w+/]{43}=)["} ]*$/gm;
/** What `salt` prints among the returns with `-v`, `-b`, `--show-jid` or `--summary`. */
const REMARKS =
  /^(?:Executing (?:job|run) .*|-{10,}|Summary|# of minions .*|ERROR: Minions .*|(?:jid|retcode): '?\d+'?)$/gm;
/** A batch puts these beside each minion's id. */
const BATCH_FIELDS = ['jid', 'retcode'];

export interface ReturnedKeys {
  readonly keys: VouchedKey[];
  /** What each minion that gave no key said instead. */
  readonly others: Map<string, string>;
}

/** Reads what Salt's `salt` printed when its minions ran `key.public`: JSON or YAML, as one mapping or one for each. */
export function readReturnedKeys(text: string, file: string): ReturnedKeys {
  const keyOf = new Map<string, string>();
  const idOf = new Map<string, string>();
  const others = new Map<string, string>();
  const refuse = (fault: string) => new BrineError(`no key was imported: in ${file}, ${fault}`);

  for (const [id, returned] of returnsIn(stripVTControlCharacters(text).replace(REMARKS, ''), file)) {
    const said = unwrapped(returned);
    const found = [...said.matchAll(KEY_LINE)].flatMap(([, key]) => keyTextSchema.safeParse(key).data ?? []);
    if (found.length === 0) others.set(id, said.trim().split('\n', 1)[0] ?? '');
    for (const key of found) {
      const owner = idOf.get(key) ?? id;
      if ((keyOf.get(id) ?? key) !== key) throw refuse(`${id} has two keys. Do two hosts share that id?`);
      if (owner !== id) throw refuse(`${owner} and ${id} have the same key. Was one host cloned from the other?`);
      keyOf.set(id, key);
      idOf.set(key, id);
    }
  }
  for (const id of [...keyOf.keys(), ...BATCH_FIELDS]) others.delete(id);
  return { keys: [...keyOf].map(([id, publicKey]) => ({ id, publicKey })), others };
}

function returnsIn(text: string, file: string): [id: string, returned: Value][] {
  const yaml = text.trimStart().startsWith('{') ? undefined : parseYamlDocument(text, file);
  return (yaml ? [yaml.value ?? new Map<Value, Value>()] : parseJsonSequence(text, file)).flatMap((returns) => {
    if (!isDict(returns)) {
      throw new BrineError(`${file} holds no mapping of minions to keys. Save what Salt prints with --out=json`);
    }
    return [...returns].map(([name, returned]): [string, Value] => {
      const id = minionIdSchema.safeParse(name);
      if (id.success) return [id.data, returned];
      const offset = yaml?.offsetOf(returns, name);
      const where = offset === undefined ? file : describePlace(placeAt(text, offset, file));
      const fault = typeof name === 'string' ? (id.error.issues[0]?.message ?? '') : 'put it in quotes';
      throw new BrineError(`${where}: ${repr(name)} is not a minion id: ${fault}`);
    });
  });
}

function unwrapped(returned: Value): string {
  if (!isDict(returned)) return str(returned);
  const inner = [...WRAPPERS, 'stderr'].map((name) => returned.get(name)).find(Boolean);
  return inner === undefined ? str(returned) : unwrapped(inner);
}
