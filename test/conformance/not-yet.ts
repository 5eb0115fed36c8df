import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Case } from './case-file';
import type { Way } from './observe';

export const NOT_YET_FILE = 'test/conformance/not-yet.txt';

/** Each line is a case's name, followed by a way of running it if only that way fails. */
export function readNotYet(): ReadonlySet<string> {
  return new Set(readFileSync(resolve(NOT_YET_FILE), 'utf8').match(/^[^#\n].*/gm));
}

export function isListed(notYet: ReadonlySet<string>, { name }: Case, way: Way): boolean {
  return notYet.has(name) || notYet.has(`${name} ${way}`);
}
