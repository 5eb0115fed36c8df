/** A line that is not blank, without its indentation. */
export interface Line {
  readonly line: number;
  readonly indent: number;
  readonly text: string;
}

export function linesOf(text: string): Line[] {
  return text.split('\n').flatMap((whole, index) => {
    const text = whole.trim();
    return text === '' ? [] : { line: index + 1, indent: whole.search(/\S/), text };
  });
}

/** Each outermost line with those under it. With `joinsLists` a list may stand as far out as its key, as in YAML. */
export function blocksOf(lines: readonly Line[], { joinsLists = false } = {}): { head: Line; body: Line[] }[] {
  const blocks: { head: Line; body: Line[] }[] = [];
  for (const line of lines) {
    const last = blocks.at(-1);
    const isItem = joinsLists && line.text.startsWith('- ');
    if (last && line.indent + Number(isItem) > last.head.indent) last.body.push(line);
    else blocks.push({ head: line, body: [] });
  }
  return blocks;
}
