/** Files of `NAME=value` lines, which both a shell and systemd read. */

function assignmentOf(name: string): RegExp {
  return new RegExp(`^\\s*(?:export\\s+)?${name}=["']?([^"'\\s]*)`);
}

/** The value of a variable that is one word. The last assignment counts. */
export function variableIn(lines: readonly string[], name: string): string | undefined {
  return lines.flatMap((line) => assignmentOf(name).exec(line)?.[1] ?? []).at(-1);
}

export function withVariable(lines: readonly string[], name: string, value: string): readonly string[] {
  const present = variableIn(lines, name);
  if (present === value) return lines;
  const assignment = `${name}="${value}"`;
  return present === undefined
    ? [...lines, assignment]
    : lines.map((line) => (assignmentOf(name).test(line) ? assignment : line));
}
