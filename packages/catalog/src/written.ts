import { BrineError, isDict, isList, numericValue, REQUISITE_KINDS, repr, str } from '@brine/core';
import type { DeclaredState, Dict, RequisiteKind, Value } from '@brine/core';

/** One entry of a requisite's list. `module` is a state module, `sls`, or undefined for a bare ID or name. */
export interface Target {
  readonly module: string | undefined;
  readonly pattern: string;
}

/** The requisite that each `_in` form gives to its targets. */
export const REVERSED_FORMS = new Map<string, RequisiteKind>([
  ['require_in', 'require'],
  ['watch_in', 'watch'],
  ['onchanges_in', 'onchanges'],
  ['onfail_in', 'onfail'],
  ['prereq_in', 'prereq'],
]);

/** A state with its requisites read, and taken out of its arguments. */
export interface WrittenState {
  readonly state: DeclaredState;
  /** The targets of each form (`require`, `watch_in`, `use`, ...) that has any. */
  readonly targets: ReadonlyMap<string, readonly Target[]>;
  /** Each stage adds what it had to leave out. */
  readonly warnings: string[];
}

const FORMS = new Set<Value>([...REQUISITE_KINDS, ...REVERSED_FORMS.keys(), 'listen', 'listen_in', 'use', 'use_in']);

// Salt checks only these before a run, so trees that work are lax in the others.
const STRICT_FORMS = new Set(['require', 'watch', 'prereq', 'onchanges']);

export function isRequisiteForm(argument: Value): boolean {
  return FORMS.has(argument);
}

export function readRequisites(state: DeclaredState): WrittenState {
  const args: Dict = new Map();
  state.args.forEach((value, key) => FORMS.has(key) || args.set(key, value));
  return { state: { ...state, args }, targets: targetsOf(state), warnings: [] };
}

/** The targets of each form that has any. Throws for a malformed one. */
export function targetsOf(state: DeclaredState): Map<string, Target[]> {
  const targets = new Map<string, Target[]>();
  state.args.forEach((value, key) => {
    if (!FORMS.has(key)) return;
    const list = readTargets(state, str(key), value);
    if (list.length > 0) targets.set(str(key), list);
  });
  return targets;
}

export function describeTarget({ module, pattern }: Target): string {
  return module === undefined ? pattern : `${module}: ${pattern}`;
}

function readTargets(state: DeclaredState, form: string, value: Value): Target[] {
  if (isList(value)) return value.flatMap((entry) => readEntry(state, form, entry));
  if (value === null && !STRICT_FORMS.has(form)) return [];
  if (form.endsWith('_in')) return readEntry(state, form, value);
  throw malformed(state, form, `must be a list of states, not ${repr(value)}`);
}

function readEntry(state: DeclaredState, form: string, entry: Value): Target[] {
  if (isScalar(entry)) return [{ module: undefined, pattern: str(entry) }];
  if (!isDict(entry)) throw malformed(state, form, `holds ${repr(entry)}, which is neither 'module: ID' nor an ID`);
  return [...entry].map(([key, pattern]) => {
    const [module = ''] = str(key).split('.');
    if (!isScalar(pattern) && pattern !== null) {
      throw malformed(state, form, `must give one ID or name after '${str(key)}:', not ${repr(pattern)}`);
    }
    if (module !== str(key) && (STRICT_FORMS.has(form) || REVERSED_FORMS.has(form))) {
      throw malformed(state, form, `names the function '${str(key)}'; did you mean '${module}: ${str(pattern)}'?`);
    }
    return { module: module === 'id' ? undefined : module, pattern: str(pattern) };
  });
}

function isScalar(value: Value): boolean {
  return typeof value === 'string' || numericValue(value) !== undefined;
}

function malformed({ id, place }: DeclaredState, form: string, fault: string): BrineError {
  return new BrineError(`the ${form} of '${id}' ${fault}`, { place });
}
