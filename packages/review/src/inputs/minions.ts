import { BrineError, compareText, dict, isDict, typeName, type Dict } from '@brine/core';
import type { Finding, Shared } from '../findings';
import { isNested, parseNested } from './nested';
import { describeAbsence, isAbsence, parseReturns } from './returns';
import { readNamedFile } from './text-file';

export interface Minion {
  readonly id: string;
  readonly grains: Dict;
}

export interface Fleet {
  /** Those whose grains are known, by id. */
  readonly minions: readonly Minion[];
  /** What the file leaves open. */
  readonly findings: readonly Shared<Finding>[];
}

/** What `salt` prints in place of a return. Any other text is a slip in a file that was written by hand. */
const NO_RETURN = /\bminion\b|not available|^ERROR/i;

const NO_TYPES = "is in Salt's default layout, which does not tell 12 from '12'; --out=json gives the grains exactly";

/** Reads a mapping from each minion's id to its grains, such as `salt '*' grains.items` prints. */
export function readFleet(path: string): Fleet {
  const text = readNamedFile(path, 'the minions file');
  const isUntyped = isNested(text);
  const minions: Minion[] = [];
  const findings: Shared<Finding>[] = isUntyped
    ? [{ level: 'warning', message: `${path} ${NO_TYPES}`, minions: [] }]
    : [];
  const absent = new Map<string, string[]>();
  for (const [id, grains] of isUntyped ? parseNested(text, path) : parseReturns(text, path)) {
    if (grains === null) minions.push({ id, grains: dict() });
    else if (isDict(grains)) minions.push({ id: idOf(id, grains), grains });
    else if (isAbsence(grains) && (grains === false || NO_RETURN.test(grains)))
      absent.set(describeAbsence(grains), [...(absent.get(describeAbsence(grains)) ?? []), id]);
    else throw new BrineError(`in ${path}, the grains of '${id}' must be a mapping, not a ${typeName(grains)}`);
  }
  if (minions.length === 0)
    throw new BrineError(`${path} has the grains of no minion; each entry must be like 'web1: {os: Debian}'`);
  for (const [reason, ids] of absent)
    findings.push({ level: 'unchecked', message: `${path} has no grains, only this: ${reason}`, minions: ids });
  return { minions: minions.sort((left, right) => compareText(left.id, right.id)), findings };
}

/** `salt-call` prints its own host's return under `local`. */
function idOf(key: string, grains: Dict): string {
  const own = grains.get('id');
  return key === 'local' && typeof own === 'string' ? own : key;
}
