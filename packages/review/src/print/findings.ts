import { describePlace, dict, type Dict } from '@brine/core';
import { printable, printableLine, type Color, type Page } from '@brine/output';
import type { Finding, Level, Shared } from '../findings';

const MOST_NAMES_SHOWN = 12;

const LOOKS: Record<Level, { readonly word: string; readonly color: Color; readonly key: string }> = {
  fault: { word: 'fault', color: 'boldRed', key: 'faults' },
  warning: { word: 'warning', color: 'boldYellow', key: 'warnings' },
  unchecked: { word: 'not checked', color: 'boldMagenta', key: 'not_checked' },
};

export function writeFindings(page: Page, findings: readonly Shared<Finding>[]): void {
  for (const { level, side, place, message, detail = [], minions } of findings) {
    const { word, color } = LOOKS[level];
    const [first = '', ...others] = printable(message).split('\n');
    const where = place ? `${printableLine(describePlace(place))}: ` : '';
    page.line(color, side ? `${word} (${side} tree):` : `${word}:`, ` ${where}${first}`);
    for (const line of [...others, ...detail]) writePlain(page, `    ${line}`);
    if (minions.length > 0) page.line('cyan', `    on ${describeMinions(minions)}`);
    page.blankLine();
  }
}

/** Under `faults`, `warnings` and `not_checked`. */
export function findingsAsData(findings: readonly Shared<Finding>[]): Dict {
  const asData = ({ place, message, detail = [], side, minions }: Shared<Finding>): Dict =>
    dict({
      file: place?.file ?? null,
      line: place?.line ?? null,
      message,
      detail: [...detail],
      side,
      minions: [...minions],
    });
  return new Map(
    Object.entries(LOOKS).map(([level, { key }]) => [key, findings.filter((each) => each.level === level).map(asData)]),
  );
}

export function countOf(findings: readonly Finding[], level: Level): number {
  return findings.filter((finding) => finding.level === level).length;
}

export function describeMinions(ids: readonly string[]): string {
  const named = ids.slice(0, MOST_NAMES_SHOWN).map(printableLine).join(', ');
  return ids.length > MOST_NAMES_SHOWN ? `${named} and ${ids.length - MOST_NAMES_SHOWN} more` : named;
}

export function counted(count: number, thing: string): string {
  return `${count} ${thing}${count === 1 ? '' : 's'}`;
}

export function writePlain(page: Page, line: string): void {
  page.text += `${printableLine(line)}\n`;
}
