import type { Field, Form, JobHeading, RunState } from '@brine/console';
import { isDict, isList, repr, str, type Call, type Value } from '@brine/core';
import { dumpYaml } from '@brine/formats';
import { printable, printableLine, type StateReport, type StateVariant } from '@brine/output';
import type { Job } from '@brine/store';
import { asksForDryRun, planOf } from '../fleet/plans';

/** In characters. A view of many minions or jobs shows less of each than that of one run. */
export const LONGEST = { inHeading: 2000, inGroup: 50_000, inRun: 1_000_000 };

export function headingOf(job: Job): JobHeading {
  const { jid, calls, user, startedBy, parentJid } = job;
  const line = (text: string): string => printableLine(cut(text, LONGEST.inHeading));
  return {
    ...{ jid, parentJid, user: line(user), target: line(targetOf(job)), startedBy: startedBy && line(startedBy) },
    startedAt: timeOf(job),
    fun: line(calls.map(({ fun }) => fun).join(',')),
    args: line(calls.map(argumentsOf).join(' , ')),
    plan: calls.map(planOf).find((plan) => plan !== undefined),
    isDryRun: asksForDryRun(job),
  };
}

/** `role:db` could be a grain's or a pillar's, and `web.*` a glob or a regex. */
function targetOf({ target, targetType }: Job): string {
  return ['glob', 'list', 'compound'].includes(targetType) ? target : `${target} (${targetType})`;
}

/** A minion chose `ownJid`, so it may name no real time. */
export function timeOf({ jid, ownJid = jid }: Job): number {
  const parse = (id: string) => Date.parse(id.replace(/^(....)(..)(..)(..)(..)(..)(...).*/, '$1-$2-$3T$4:$5:$6.$7Z'));
  return parse(ownJid) || parse(jid) || 0;
}

/** About as they would be typed. */
function argumentsOf({ args, kwargs }: Call): string {
  const word = (value: Value): string => (typeof value === 'string' && /^\S+$/.test(value) ? value : repr(value));
  return [...args.map(word), ...Array.from(kwargs, ([name, value]) => `${name}=${word(value)}`)].join(' ');
}

/** In a dry run, nothing has failed yet. */
export function stateOutcomeOf(
  { outcome, doubt }: Pick<StateReport, 'outcome'> & Partial<Pick<StateReport, 'doubt'>>,
  isDry: boolean,
): RunState['outcome'] {
  if (outcome === 'pending') return doubt ?? 'would change';
  if (outcome === 'failed') return isDry ? 'would fail' : 'failed';
  return outcome === 'clean' ? 'unchanged' : 'changed';
}

export function detailsOf(
  { name, comment, changes, warnings, source }: Omit<StateVariant, 'minions'>,
  longest: number,
): Omit<Form, 'minions' | 'minionCount'> {
  return {
    name: textOf(name, longest),
    comment: textOf(comment.trim(), longest),
    changes: changes === undefined ? [] : changedFields(changes, longest),
    warnings: warnings.map((warning) => textOf(warning, longest)),
    source: source && printableLine(source),
  };
}

/** A mapping that holds a diff is opened, so that each file of a `file.recurse` has its own. */
function changedFields(value: Value, longest: number, labels: string[] = []): Field[] {
  if (!isDict(value) || (labels.length > 0 && !value.has('diff'))) {
    const isDiff = labels.at(-1) === 'diff' && typeof value === 'string' && /^(@@|--- )/m.test(value);
    return value === '' ? [] : [{ label: printableLine(labels.join(' ')), text: textOf(value, longest), isDiff }];
  }
  return [...value].flatMap(([key, item]) => changedFields(item, longest, [...labels, str(key)]));
}

/** A list of scalars runs on in one line, or a CPU's flags would fill the page. */
export function fieldsOf(mapping: ReadonlyMap<Value, Value> | undefined): Field[] {
  const isFlat = (list: Value[]): boolean => list.length > 0 && !list.some((item) => isDict(item) || isList(item));
  return Array.from(mapping ?? [], ([key, value]) => ({
    label: printableLine(str(key)),
    text: textOf(isList(value) && isFlat(value) ? value.map(str).join(', ') : value, LONGEST.inGroup),
    isDiff: false,
  }));
}

/** Marks that would hide or reorder text on the page are spelt out. */
export function textOf(value: Value, longest: number): string {
  const text = isDict(value) || isList(value) ? dumpYaml(value, { flow: false, width: -1 }).trimEnd() : str(value);
  return printable(cut(text, longest));
}

/** A state run that never began returns a list of messages, which read better as they are. */
export function returnedText(value: Value, hasFailed: boolean, longest: number): string {
  const isMessages = hasFailed && isList(value) && value.length > 0 && value.every((item) => typeof item === 'string');
  return textOf(isMessages ? value.join('\n\n') : value, longest);
}

function cut(text: string, longest: number): string {
  const more = text.length - longest;
  return more > 0 ? `${text.slice(0, longest)} [and ${more.toLocaleString('en')} more characters]` : text;
}
