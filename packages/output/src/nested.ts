import { isUtf8 } from 'node:buffer';
import { isBytes, isDict, isList, str, type Dict, type Value } from '@brine/core';
import type { Page } from './page';
import { printableLine, printableLines } from './printable';
import { sortedEntries } from './sorted';

export const RULE = '----------';

/** Salt's default layout: each value on the lines below its key, four spaces further in. */
export function writeNested(page: Page, value: Value, margin = ''): void {
  if (isDict(value)) writeMapping(page, value, margin);
  else if (isList(value)) writeList(page, value, margin);
  else writeScalar(page, value, margin, '');
}

function writeMapping(page: Page, mapping: Dict, margin: string): void {
  if (margin !== '') page.line('cyan', margin + RULE);
  for (const [key, value] of sortedEntries(mapping)) {
    page.line('cyan', margin + printableLine(str(key)), ':');
    writeNested(page, value, `${margin}    `);
  }
}

function writeList(page: Page, items: Value[], margin: string): void {
  for (const item of items) {
    if (isDict(item) || isList(item)) {
      page.line('green', `${margin}|_`);
      writeNested(page, item, `${margin}  `);
    } else {
      writeScalar(page, item, margin, '- ');
    }
  }
}

function writeScalar(page: Page, value: Value, margin: string, bullet: string): void {
  const color = typeof value === 'string' || isBytes(value) ? 'green' : 'boldYellow';
  const text = isBytes(value) && isUtf8(value) ? Buffer.from(value).toString() : str(value);
  printableLines(text).forEach((line, index) => {
    page.line(color, margin + (index === 0 ? bullet : ' '.repeat(bullet.length)) + line);
  });
}
