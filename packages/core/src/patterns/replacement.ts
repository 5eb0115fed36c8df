import { CONTROL_ESCAPES, readEscapedCharacter } from './characters';
import { Scanner } from './scanner';
import type { Translation } from './translate';

/** Splits a template such as `\1-\g<name>\n` into plain texts and the numbers of groups. */
export function parseReplacement(template: string, pattern: Translation): (string | number)[] {
  const scanner = new Scanner(template);
  const parts: (string | number)[] = [];
  while (!scanner.isAtEnd) parts.push(scanner.take(/[^\\]+/y)?.[0] ?? readEscape(scanner, pattern));
  return parts;
}

function readEscape(scanner: Scanner, { groupCount, groupNumbers }: Translation): string | number {
  const start = scanner.offset++;
  const reference = scanner.take(/g<([^>]*)>|(?![0-7]{3})[1-9]\d?/y);
  if (reference) {
    const name = reference[1] ?? reference[0];
    const group = /^\d+$/.test(name) ? Number(name) : groupNumbers.get(name);
    if (group === undefined || group > groupCount) throw scanner.fault(`there is no group '${name}' to insert`, start);
    return group;
  }
  if (scanner.isAtEnd || scanner.take(/(?=[0-7])/y)) return readEscapedCharacter(scanner);
  const character = scanner.next();
  const control = CONTROL_ESCAPES[character];
  if (control === undefined && /[a-z]/i.test(character)) throw scanner.fault(`bad escape \\${character}`, start);
  return control ?? `\\${character}`;
}
