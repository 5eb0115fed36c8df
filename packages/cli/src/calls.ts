import { BrineError, type Call } from '@brine/core';
import { parseArguments } from '@brine/formats';

/**
 * The calls on a command line. `a.b,c.d x,y` is two: the commas in the function part the functions, and then as many
 * commas among the words part their arguments.
 */
export function parseCalls(functions: string, words: readonly string[]): Call[] {
  const names = functions.split(',');
  const groups = names.length === 1 ? [words] : groupsOf(words);
  if (words.length > 0 && groups.length !== names.length) {
    throw new BrineError(
      `${names.length} functions need ${names.length} groups of arguments with commas between them, not ${groups.length}`,
    );
  }
  return names.map((fun, index) => ({ fun, ...parseArguments(groups[index] ?? []) }));
}

function groupsOf(words: readonly string[]): string[][] {
  const groups: string[][] = [[]];
  for (const word of words) {
    for (const [index, part] of word.split(',').entries()) {
      if (index > 0) groups.push([]);
      if (part !== '' || word === '') groups.at(-1)?.push(part);
    }
  }
  return groups;
}
