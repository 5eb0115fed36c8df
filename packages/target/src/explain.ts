import { BrineError, isDict, isList, stepInto, str, type Dict, type Value } from '@brine/core';
import { compileTarget, meansAnyLinux, type TargetedMinion } from './evaluate';
import { parseSubnet } from './subnet';
import type { DataTarget, Target } from './target';

const MOST_TERMS = 100;
const MOST_IDS_SHOWN = 5;
const DATA_LETTERS = { grains: { glob: 'G', exact: 'G', regex: 'P' }, pillar: { glob: 'I', exact: 'I', regex: 'J' } };

type Term = Exclude<Target, { kind: 'not' | 'and' | 'or' }>;

/** How one matcher of a target fared on one minion, before any `not`. */
export interface TermVerdict {
  /** As a compound target would have it. */
  readonly term: string;
  /** Undefined when the minion's grains or pillar are unknown. */
  readonly matched: boolean | undefined;
  /** What it looked at, by path. Of a mapping that is only the keys. It is empty if there was nothing there. */
  readonly values: Dict;
}

/** Asks every term, also those that the answer does not depend on. Nodegroups are already expanded. */
export function compileExplanation(target: Target): (minion: TargetedMinion) => TermVerdict[] {
  const terms = termsOf(target);
  if (terms.length > MOST_TERMS) throw new BrineError(`a target of more than ${MOST_TERMS} terms cannot be explained`);
  const compiled = terms.map((term) => ({ term, text: textOf(term), matches: compileTarget(term) }));
  return (minion) =>
    compiled.map(({ term, text, matches }) => ({
      term: text,
      matched: matches(minion),
      values: valuesFor(term, minion),
    }));
}

/** The matchers of a target, without the operators that join them. */
export function termsOf(target: Target): Term[] {
  if ('operands' in target) return target.operands.flatMap(termsOf);
  return target.kind === 'not' ? termsOf(target.operand) : [target];
}

function textOf(term: Term): string {
  switch (term.kind) {
    case 'glob':
      return term.pattern;
    case 'regex':
      return `E@${term.pattern}`;
    case 'list':
      return `L@${term.ids.slice(0, MOST_IDS_SHOWN).join()}${term.ids.length > MOST_IDS_SHOWN ? ',...' : ''}`;
    case 'subnet':
      return `S@${term.network}`;
    case 'data':
      return `${DATA_LETTERS[term.source][term.syntax]}${term.delimiter === ':' ? '' : term.delimiter}@${term.expression}`;
  }
}

function valuesFor(term: Term, minion: TargetedMinion): Dict {
  const grain = (name: string): [string, Value][] => {
    const value = minion.grains?.get(name);
    return value === undefined ? [] : [[name, value]];
  };
  if (term.kind === 'subnet') return new Map(grain(parseSubnet(term.network)?.grain ?? ''));
  if (term.kind !== 'data') return new Map([['id', minion.id]]);
  const data = minion[term.source];
  const found = data ? valuesAlong(data, term.expression.split(term.delimiter).slice(0, -1), [], term) : [];
  return new Map([...found, ...(meansAnyLinux(term) ? grain('kernel') : [])]);
}

/** Follows the keys as far as the data goes, since what is left of them may be part of the value. */
function valuesAlong(value: Value, keys: readonly string[], path: string[], term: DataTarget): [string, Value][] {
  const [key, ...rest] = keys;
  const below = (step: string, item: Value | undefined) =>
    item === undefined ? [] : valuesAlong(item, rest, [...path, step], term);
  if (key === undefined || (!isDict(value) && !isList(value)))
    return [[path.join(term.delimiter), isDict(value) ? [...value.keys()] : value]];
  if (isDict(value) && key === '*' && term.syntax !== 'exact')
    return [...value].flatMap(([name, item]) => below(str(name), item));
  if (isDict(value) || /^-?\d+$/.test(key)) return below(key, stepInto(value, key));
  const inItems = value.flatMap((item, index) =>
    isDict(item) ? valuesAlong(item, keys, [...path, String(index)], term) : [],
  );
  return inItems.length > 0 || value.some(isDict) ? inItems : [[path.join(term.delimiter), value]];
}
