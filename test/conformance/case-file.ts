import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';

export const CASES_DIR = resolve('test/conformance/cases');

export interface Case {
  readonly file: string;
  /** Its path under `cases/`, less `.txt`. */
  readonly name: string;
  readonly needsRoot: boolean;
  /** Whether its expected result was written from Brine's design, so that recording must leave it alone. */
  readonly isBySpecification: boolean;
  readonly steps: readonly string[];
  readonly sections: ReadonlyMap<string, string>;
}

/** The case at `path`, or every case under it, in order of name. */
export function readCases(path: string): Case[] {
  if (statSync(path).isFile()) return path.endsWith('.txt') ? [readCase(resolve(path))] : [];
  return readdirSync(path)
    .sort()
    .flatMap((name) => readCases(join(path, name)));
}

export function writeExpected({ file }: Case, expected: string): void {
  const [before = ''] = readFileSync(file, 'utf8').split(/^-- expect --\n/m);
  writeFileSync(file, `${before}-- expect --\n${expected}`);
}

function readCase(file: string): Case {
  const [header = '', ...parts] = readFileSync(file, 'utf8').split(/^-- (.+) --\n/m);
  const sections = new Map<string, string>();
  for (let at = 0; at < parts.length; at += 2) sections.set(parts[at] ?? '', parts[at + 1] ?? '');
  const steps = sections.get('steps')?.match(/.+/g);
  if (!steps) throw new Error(`${file} has no steps`);
  return {
    file,
    name: relative(CASES_DIR, file).replace(/\.txt$/, ''),
    needsRoot: header.includes('Needs root'),
    isBySpecification: header.includes('Expected by specification'),
    steps,
    sections,
  };
}
