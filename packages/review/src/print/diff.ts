import { describePlace, dict, repr, type Dict, type Value } from '@brine/core';
import { Page, printableLine, type Color } from '@brine/output';
import type { Change, FieldChange, Verb } from '../diff/change';
import type { DiffReport } from '../diff/comparison';
import { counted, countOf, describeMinions, findingsAsData, writeFindings, writePlain } from './findings';

const LONGEST_VALUE = 300;

const SIGNS: Record<Verb, readonly [string, Color]> = {
  added: ['+', 'green'],
  removed: ['-', 'red'],
  changed: ['~', 'boldYellow'],
};

export function diffAsText({ minions, groups, findings }: DiffReport, inColor: boolean): string {
  const page = new Page(inColor);
  for (const group of groups) {
    page.line('cyan', `On ${describeMinions(group.minions)}:`);
    for (const change of group.changes) writeChange(page, change);
    page.blankLine();
  }
  writeFindings(page, findings);
  const differing = new Set(groups.flatMap((group) => group.minions)).size;
  const [faults, unchecked] = [countOf(findings, 'fault'), countOf(findings, 'unchecked')];
  const parts = [
    differing === 0
      ? `No difference on ${counted(minions, 'minion')}`
      : `Differences on ${differing} of ${counted(minions, 'minion')}`,
    ...(faults > 0 ? [counted(faults, 'fault')] : []),
    ...(unchecked > 0 ? [`${unchecked} not checked`] : []),
  ];
  page.line(faults > 0 ? 'boldRed' : differing + unchecked > 0 ? 'boldYellow' : 'boldGreen', parts.join(', '));
  return page.text;
}

function writeChange(page: Page, change: Change): void {
  const name = printableLine(change.name);
  if (change.kind === 'order') {
    const position = change.after === undefined ? 'first' : `after ${printableLine(change.after)}`;
    page.line('boldYellow', `  ~ ${name}`, ` now comes ${position}`);
    return;
  }
  const [sign, color] = SIGNS[change.verb];
  if (change.kind === 'state') {
    const { place, fields } = change;
    page.line(
      color,
      `  ${sign} ${name}`,
      place ? `  (${printableLine(describePlace({ file: place.file, line: place.line }))})` : '',
    );
    for (const field of fields) writePlain(page, `      ${describeField(field, change.verb)}`);
    return;
  }
  const remark =
    change.verb === 'removed'
      ? ' is no longer managed'
      : change.kind === 'source'
        ? ' was edited, to an effect that is not known here'
        : '';
  page.line(color, `  ${sign} file ${name}`, remark);
  for (const line of change.diff === '' ? [] : change.diff.replace(/\n$/, '').split('\n')) {
    if (/^[+-]/.test(line)) page.line(line.startsWith('+') ? 'green' : 'red', `      ${printableLine(line)}`);
    else writePlain(page, `      ${line}`);
  }
}

function describeField({ field, old, new: now }: FieldChange, verb: Verb): string {
  const [before, after] = [shown(old), shown(now)];
  if (verb === 'added') return `${field}: ${brief(after, 0)}`;
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  return `${field}: ${brief(before, same)} -> ${brief(after, same)}`;
}

function shown(value: Value | undefined): string {
  return value === undefined ? '(not given)' : repr(value);
}

/** A long text is cut to the part around `at`. */
function brief(text: string, at: number): string {
  if (text.length <= LONGEST_VALUE) return text;
  const start = Math.max(at - LONGEST_VALUE / 4, 0);
  return `${start > 0 ? '...' : ''}${text.slice(start, start + LONGEST_VALUE)}${start + LONGEST_VALUE < text.length ? '...' : ''}`;
}

export function diffAsData({ minions, groups, findings }: DiffReport): Dict {
  const listed = groups.map((group) => dict({ minions: [...group.minions], changes: group.changes.map(changeAsData) }));
  return new Map([...dict({ minions, groups: listed }), ...findingsAsData(findings)]);
}

function changeAsData(change: Change): Dict {
  const { kind, name } = change;
  if (kind === 'order') return dict({ kind, change: 'changed', name, after: change.after ?? null });
  if (kind !== 'state') return dict({ kind, change: change.verb, name, diff: change.diff });
  const fields = new Map(change.fields.map(({ field, ...values }) => [field, dict(values)]));
  return dict({
    kind,
    change: change.verb,
    name,
    file: change.place?.file ?? null,
    line: change.place?.line ?? null,
    fields,
  });
}
