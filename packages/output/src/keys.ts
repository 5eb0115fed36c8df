import { compareText, isDict, isList, str, type Value } from '@brine/core';
import { writeNested } from './nested';
import type { Color, Page } from './page';
import { printable, printableLine } from './printable';
import { sortedEntries } from './sorted';

const SECTIONS: readonly { name: string; heading: string; headingColor: Color; color: Color }[] = [
  { name: 'local', heading: 'Local Keys:', headingColor: 'boldMagenta', color: 'magenta' },
  { name: 'minions', heading: 'Accepted Keys:', headingColor: 'boldGreen', color: 'green' },
  { name: 'minions_denied', heading: 'Denied Keys:', headingColor: 'boldMagenta', color: 'magenta' },
  { name: 'minions_pre', heading: 'Unaccepted Keys:', headingColor: 'boldRed', color: 'red' },
  { name: 'minions_rejected', heading: 'Rejected Keys:', headingColor: 'boldBlue', color: 'blue' },
];

/** salt-key's listing. Each section is a list of ids, or a mapping from id to a fingerprint or a key. */
export function writeKeys(page: Page, data: Value): void {
  const isListing = isDict(data) && [...data.keys()].every((key) => SECTIONS.some(({ name }) => name === key));
  if (!isListing) {
    writeNested(page, data);
    return;
  }
  for (const { name, heading, headingColor, color } of SECTIONS) {
    const keys = data.get(name);
    if (keys === undefined) continue;
    page.line(headingColor, heading);
    for (const line of keyLines(keys)) page.line(color, line);
  }
}

function keyLines(keys: Value): string[] {
  if (isDict(keys)) return sortedEntries(keys).map(([id, key]) => `${printableLine(str(id))}:  ${printable(str(key))}`);
  return (isList(keys) ? keys : [keys]).map(str).sort(compareText).map(printableLine);
}
