import { float, maskPasswords, str, type DeclaredState, type Dict, type StateResult, type Value } from '@brine/core';
import { resultOf, type Ending } from './ending';

/** A state's line in the run, from the moment that it starts. */
export interface Entry {
  readonly state: DeclaredState;
  readonly key: string;
  /** The key of the caller that brought a delayed state. */
  readonly parent: string | undefined;
  readonly runNumber: number;
  /** On the clock of `performance.now`, which no state can set. */
  readonly startedAt: number;
  readonly startTime: Date;
  readonly warnings: Set<string>;
}

/** A state's result in Salt's shape, with the dry run's `pchanges` and `presult`. */
export function resultFor(entry: Entry, ending: Ending, isDryRun: boolean): StateResult {
  const { id, name, sls, place } = entry.state;
  const fields: Dict = new Map();
  fields.set('name', shownName(ending.name ?? name));
  fields.set('changes', isDryRun ? new Map() : ending.changes);
  fields.set('result', resultOf(ending));
  if (isDryRun) fields.set('pchanges', ending.changes).set('presult', ending.succeeds);
  fields.set('comment', maskPasswords(ending.comment));
  if (entry.warnings.size > 0) fields.set('warnings', [...entry.warnings]);
  fields.set('__sls__', sls);
  fields.set('__run_num__', entry.runNumber);
  fields.set('start_time', timeOfDay(entry.startTime));
  fields.set('duration', float(Math.round((performance.now() - entry.startedAt) * 1000) / 1000));
  fields.set('__id__', maskPasswords(id));
  if (entry.parent !== undefined) fields.set('__parent__', entry.parent);
  if (ending.jid !== undefined) fields.set('__jid__', ending.jid);
  if (ending.heldBy) fields.set('__state_ran__', false);
  if (ending.succeeds === false) fields.set('__source__', `${place.file}:${place.line}`);
  return { key: entry.key, fields };
}

export function keyOf({ module, id, name, fun }: DeclaredState): string {
  return `${module}_|-${maskPasswords(id)}_|-${maskPasswords(str(name))}_|-${fun}`;
}

/** The name of a checkout or a download is its address, which may hold a password. */
function shownName(name: Value): Value {
  return typeof name === 'string' ? maskPasswords(name) : name;
}

/** Local time as Salt prints it: `14:03:09.120000`. */
function timeOfDay(time: Date): string {
  const two = (part: number): string => (part < 10 ? `0${part}` : `${part}`);
  const fraction = String(time.getMilliseconds() * 1000).padStart(6, '0');
  return `${two(time.getHours())}:${two(time.getMinutes())}:${two(time.getSeconds())}.${fraction}`;
}
