import type { YAMLException } from 'js-yaml';
import { TOO_DEEP } from '../limits';
import { lineAround, lineNumberAt, lineStart, TextError, type Source } from '../text';
import type { Span } from './strict-layout';

/** Where the parser gave up: its reason, and that line before and from the spot. */
interface Stop {
  readonly reason: string;
  readonly before: string;
  readonly after: string;
}

export const UNRENDERED_TEMPLATE =
  'template syntax has reached the YAML parser: is the template renderer switched off?';
const MISSING_COLON = 'expected "key: value" here; a colon, or the space after it, is missing';

/** A parser's reason says what it expected. This says what the writer most likely did. */
export function explainSyntaxError({ reason, mark }: YAMLException, source: Source, spans: readonly Span[]): TextError {
  const { text } = source;
  const offset = mark?.position ?? 0;
  if (reason.includes('maxDepth')) return new TextError(TOO_DEEP, source, offset);

  const start = lineStart(text, offset);
  const span = spans.find(({ start: opened, end = Infinity }) => opened <= offset && end >= start);
  if (span && span.end === undefined) {
    return new TextError(`this ${text.charAt(span.start)} is never closed`, source, span.start);
  }
  // A key without its colon runs on, so the parser notices only on a later line.
  if (!span && reason.includes('multiline key')) {
    return new TextError(MISSING_COLON, source, text.slice(0, start).trimEnd().length);
  }
  const line = lineAround(text, offset);
  const cause = likelyCause({ reason, before: line.slice(0, offset - start), after: line.slice(offset - start) });
  if (!span || span.start >= start) return new TextError(cause, source, offset);
  const opening = `the ${text.charAt(span.start)} on line ${lineNumberAt(source, span.start)}`;
  return new TextError(`${cause} (${opening} is still open when this line starts)`, source, offset);
}

function likelyCause({ reason, before, after }: Stop): string {
  const line = before + after;
  if (/non-printable|null byte|valid JSON character/.test(reason)) {
    return 'a control character is not allowed here; write it as an escape in double quotes';
  }
  if (/escape sequence|hexadecimal|code point/.test(reason)) {
    return 'this backslash starts no known escape; double it, or use single quotes';
  }
  if (/^\s*\{[%#]/.test(line)) return UNRENDERED_TEMPLATE;
  if (reason.includes('missed comma')) return 'expected a comma or a closing bracket';
  if (/^ *\t/.test(line)) return 'a tab indents this line, and YAML allows only spaces';
  if (/^[@`%,\]}]/.test(after) && /(?:^|\s)$/.test(before)) return needsQuotes(after);
  if (reason.includes('name of an')) return needsQuotes(before.slice(-1));
  if (reason.includes('line break is expected')) {
    return 'text must start on the line below | or >; if that sign is part of the value, put the value in quotes';
  }
  if (/expected ':'|multiline key|whitespace character is expected/.test(reason)) return MISSING_COLON;
  if (!/bad indentation|end of the stream or/.test(reason)) return reason;
  return misplacedText(before, after);
}

function misplacedText(before: string, after: string): string {
  if (before.trim() === '') return 'this line does not line up with the keys or list items above it';
  if (after.startsWith(':')) {
    return /:\s/.test(before)
      ? 'a value that holds ": " must be in quotes'
      : 'a key cannot start here: this line is indented too far, or the one above lacks its colon';
  }
  if (/^-(?:\s|$)/.test(after)) return 'a list must start on the line below its key';
  if (/["'\]}]\s*$/.test(before)) return 'text follows the closing quote or bracket; put the whole value in quotes';
  return 'this text is out of place; if it is part of a value, put the value in quotes';
}

export function needsQuotes(value: string): string {
  return `a value that starts with ${value.charAt(0)} must be in quotes`;
}
