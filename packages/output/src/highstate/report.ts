import { isDict, isList, isTruthy, numericValue, str, type Dict, type Value } from '@brine/core';

/** One state of a return, in the terms in which it is shown. */
export interface StateReport {
  readonly id: string;
  readonly name: string;
  /** `file.managed` */
  readonly fun: string;
  /** `pending` is a dry run's "would change". */
  readonly outcome: 'clean' | 'changed' | 'failed' | 'pending';
  /** For a pending state, why not to count on the real run. */
  readonly doubt: 'would fail' | 'uncertain' | undefined;
  readonly comment: string;
  /** What really changed, or undefined if nothing did. */
  readonly changes: Value | undefined;
  readonly predictedChanges: Value | undefined;
  readonly warnings: readonly string[];
  /** File and line. */
  readonly source: string | undefined;
  readonly started: string | undefined;
  /** In milliseconds. */
  readonly duration: Value | undefined;
  readonly isParallel: boolean;
  /** Whether a requisite or a guard kept it from running. */
  readonly isHeldBack: boolean;
  readonly key: string;
  /** The key of the caller that brought a delayed state. */
  readonly parent: string | undefined;
}

const KEY_SEPARATOR = '_|-';

/** The states of a run in the order in which they ran, or undefined if `value` is anything but a state run. */
export function readRun(value: Value): StateReport[] | undefined {
  if (!isDict(value)) return undefined;
  const states: { order: number; report: StateReport }[] = [];
  for (const [key, fields] of value) {
    if (typeof key !== 'string' || !key.includes(KEY_SEPARATOR) || !isDict(fields) || !fields.has('result'))
      return undefined;
    states.push({ order: magnitude(fields.get('__run_num__')), report: readState(key, fields) });
  }
  return states.sort((a, b) => a.order - b.order).map(({ report }) => report);
}

/** Whether `value` is what `state.orchestrate` returns, which has its run under `data`. */
export function isOrchestration(value: Value): boolean {
  return isDict(value) && value.get('outputter') === 'highstate' && isDict(value.get('data') ?? null);
}

export function magnitude(value: Value | undefined): number {
  return Number(numericValue(value ?? null) ?? 0);
}

function readState(key: string, fields: Dict): StateReport {
  const [module = '', id = '', ...nameParts] = key.split(KEY_SEPARATOR);
  const fun = nameParts.pop() ?? '';
  const given = (name: string): Value | undefined => {
    const value = fields.get(name) ?? null;
    return isTruthy(value) ? value : undefined;
  };
  const outcome = outcomeOf(fields.get('result'), given('changes'));
  return {
    id,
    name: nameParts.join(KEY_SEPARATOR),
    fun: `${module}.${fun}`,
    outcome,
    doubt: outcome === 'pending' ? doubtOf(fields.get('presult')) : undefined,
    comment: texts(given('comment')).join('\n'),
    changes: given('changes'),
    predictedChanges: given('pchanges'),
    warnings: texts(given('warnings')),
    source: texts(given('__source__'))[0],
    started: texts(given('start_time'))[0],
    duration: fields.get('duration'),
    key,
    parent: texts(given('__parent__'))[0],
    isParallel: fields.has('__parallel__'),
    isHeldBack: fields.get('__state_ran__') === false,
  };
}

function outcomeOf(result: Value | undefined, changes: Value | undefined): StateReport['outcome'] {
  if (result === null) return 'pending';
  if (result !== true) return 'failed';
  return changes === undefined ? 'clean' : 'changed';
}

function doubtOf(predictedResult: Value | undefined): StateReport['doubt'] {
  if (predictedResult === false) return 'would fail';
  return predictedResult === null ? 'uncertain' : undefined;
}

function texts(value: Value | undefined): string[] {
  if (value === undefined) return [];
  return isList(value) ? value.map(str) : [str(value)];
}
