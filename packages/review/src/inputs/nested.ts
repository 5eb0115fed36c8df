import { BrineError, int, type Dict, type Value } from '@brine/core';

const RULE = '----------';
const WORDS = new Map<string, Value>([
  ['True', true],
  ['False', false],
  ['None', null],
]);

/** Salt's own grains that are text even when they look like a number. */
const TEXT_GRAINS =
  /^(id|host|nodename|localhost|fqdn|osrelease|kernelrelease|serialnumber|biosversion|version|lsb_\w+|machine_id)$/;

interface Line {
  readonly indent: number;
  readonly text: string;
  readonly number: number;
}

/** Whether a text is in Salt's default layout, in which a rule opens each mapping. */
export function isNested(text: string): boolean {
  return /^\S.*:\r?\n {4}-{10}\r?$/m.test(text);
}

/**
 * Reads what `salt '*' grains.items` prints by default. That layout keeps no types, so `12` is taken for a number, and
 * a key with nothing under it for empty text, which a template can use as an empty list too.
 */
export function parseNested(text: string, file: string): Dict {
  const lines = text.split(/\r?\n/).flatMap((line, index): Line[] => {
    return line.trim() === '' ? [] : [{ indent: line.search(/\S/), text: line.trim(), number: index + 1 }];
  });
  return mappingOf(lines, file);
}

function mappingOf(lines: readonly Line[], file: string): Dict {
  return new Map(
    blocksOf(lines).map(({ head, body }) => {
      if (!head.text.endsWith(':'))
        throw new BrineError('expected a key and a colon, as salt prints them', { place: { file, line: head.number } });
      const key = head.text.slice(0, -1);
      return [key, valueOf(body, TEXT_GRAINS.test(key), file)];
    }),
  );
}

function valueOf(lines: readonly Line[], isText: boolean, file: string): Value {
  const [first] = lines;
  if (!first) return '';
  if (first.text === RULE) return mappingOf(lines.slice(1), file);
  if (!/^(- |-$|\|_$)/.test(first.text)) return scalarOf(lines.map(({ text }) => text).join('\n'), isText);
  return blocksOf(lines).map(({ head, body }) =>
    head.text === '|_'
      ? valueOf(body, isText, file)
      : scalarOf([head.text.slice(2), ...body.map(({ text }) => text)].join('\n'), isText),
  );
}

function scalarOf(text: string, isText: boolean): Value {
  if (isText) return text;
  if (WORDS.has(text)) return WORDS.get(text) ?? null;
  return /^(0|-?[1-9]\d{0,30})$/.test(text) ? int(BigInt(text)) : text;
}

/** Each of the outermost lines, with those that are indented under it. */
function blocksOf(lines: readonly Line[]): { head: Line; body: Line[] }[] {
  const blocks: { head: Line; body: Line[] }[] = [];
  for (const line of lines) {
    const last = blocks.at(-1);
    if (last && line.indent > last.head.indent) last.body.push(line);
    else blocks.push({ head: line, body: [] });
  }
  return blocks;
}
