import type { Span } from './piece-finder';

const HUNK = /^@@ -\d.*\n(?:[ +\\-].*\r?(?:\n|$))+/gm;
const CHANGED_LINE = /^[+-].+/gm;

/**
 * The removed lines of each hunk of a unified diff that adds a secret. They may hold the value that it replaces, which
 * nobody knows any more. `secrets` are sorted, and do not overlap.
 */
export function replacedLines(text: string, secrets: readonly Span[]): Span[] {
  let next = 0;
  const holdsSecret = ([start, end]: Span): boolean => {
    while ((secrets[next]?.[1] ?? Infinity) <= start) next++;
    return (secrets[next]?.[0] ?? Infinity) < end;
  };
  return [...text.matchAll(HUNK)].flatMap((hunk) => {
    const [added, removed]: [Span[], Span[]] = [[], []];
    for (const { index, 0: line } of hunk[0].matchAll(CHANGED_LINE)) {
      const start = hunk.index + index;
      (line.startsWith('+') ? added : removed).push([start + 1, start + line.length]);
    }
    return added.some(holdsSecret) ? removed : [];
  });
}
