import { BrineError, describeError, isDict, isList, isTruthy, str, type Dict, type Value } from '@brine/core';
import { parseTarget } from '@brine/target';
import { BadSettingError } from '../check-settings';
import { placeOfSetting, type WrittenConfig } from '../written-config';
import { readGrants, type Grant } from './grants';

export interface AccessList {
  /** A glob or regex on user names, or a group's name and `%`. */
  readonly holder: string;
  readonly written: readonly Value[];
  readonly grants: readonly Grant[];
}

/** One entry of `external_auth`. */
export interface Realm {
  /** The keys that start with `^`, which say how passwords are checked. */
  readonly options: Dict;
  readonly lists: readonly AccessList[];
}

/** `external_auth`, by the name that clients give as `eauth`. Any fault stops the daemon, since it could widen a right. */
export function readExternalAuth(config: WrittenConfig, nodegroups: Dict): Map<string, Realm> {
  const at = <T>(path: readonly Value[], read: () => T): T => readSettingAt(config, ['external_auth', ...path], read);
  const readList = (eauth: Value, holder: Value, given: Value): AccessList => {
    const [name, written] = at([eauth, holder], () => [nameOf(holder), listOf(given)] as const);
    const grants = written.flatMap((item, index) => at([eauth, holder, index], () => checkedGrants(item, nodegroups)));
    return { holder: name, written, grants };
  };
  const realms = at([], () => entriesOf(config.values.get('external_auth') ?? null, 'logins'));
  return new Map(
    realms.map(([eauth, realm]) => {
      const entries = at([eauth], () => entriesOf(realm, 'users'));
      const options = new Map(entries.filter(([key]) => str(key).startsWith('^')));
      const lists = entries.filter(([key]) => !options.has(key)).map((entry) => readList(eauth, ...entry));
      return [str(eauth), { options, lists }];
    }),
  );
}

/** Gives a fault that `read` finds the place of the setting at `path`. */
export function readSettingAt<T>(config: WrittenConfig, path: readonly Value[], read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof BrineError)) throw error;
    const message = `bad value for '${path.map(str).join(':')}': ${describeError(error)}`;
    throw new BadSettingError(str(path[0] ?? ''), message, placeOfSetting(config, path));
  }
}

function checkedGrants(item: Value, nodegroups: Dict): Grant[] {
  const grants = readGrants(item);
  for (const grant of grants) {
    if (grant.kind !== 'master' && grant.target !== undefined)
      parseTarget(grant.target, { type: 'compound', nodegroups });
  }
  return grants;
}

function entriesOf(written: Value, what: string): [Value, Value][] {
  if (isDict(written)) return [...written];
  if (!isTruthy(written)) return [];
  throw new BrineError(`expected a mapping of ${what}`);
}

/** YAML reads `007` as 7 and `no` as False, which would be other users. */
function nameOf(holder: Value): string {
  if (typeof holder === 'string') return holder;
  throw new BrineError('this name is not read as text; put it in quotes');
}

function listOf(written: Value): Value[] {
  if (isList(written)) return written;
  if (written === null) return [];
  throw new BrineError('expected a list of rights');
}
