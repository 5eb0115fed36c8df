import { BrineError, int, type Value } from '@brine/core';
import { blocksOf, linesOf, type Line } from '../indented';

const RULE = '----------';
const WORDS = new Map<string, Value>([
  ['True', true],
  ['False', false],
  ['None', null],
]);

/** Salt's own grains that are text even when they look like a number. */
const TEXT_GRAINS =
  /^(id|host|nodename|localhost|fqdn|osrelease|kernelrelease|serialnumber|biosversion|version|lsb_\w+|machine_id)$/;

/** Whether a text is in Salt's default layout, in which a rule opens each mapping. */
export function isNested(text: string): boolean {
  return /^\S.*:\r?\n {4}-{10}\r?$/m.test(text);
}

/**
 * Reads what `salt '*' grains.items` prints by default. That layout keeps no types, so `12` is taken for a number, and
 * a key with nothing under it for empty text, which a template can use as an empty list too.
 */
export function parseNested(text: string, file: string): Map<string, Value> {
  return mappingOf(linesOf(text), file);
}

function mappingOf(lines: readonly Line[], file: string): Map<string, Value> {
  return new Map(
    blocksOf(lines).map(({ head, body }) => {
      if (!head.text.endsWith(':'))
        throw new BrineError('expected a key and a colon, as salt prints them', { place: { file, line: head.line } });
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
