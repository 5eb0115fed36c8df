import { float, int, type Dict, type Value } from '@brine/core';
import { LIMITS, TOO_DEEP } from '../limits';
import { checkLength, endOfMatch, TextError, type Source } from '../text';

const BLANKS = /[ \t\r\n]*/y;
const INTEGER = /-?(?:0|[1-9]\d*)/y;
const FRACTION_AND_EXPONENT = /(?:\.\d+)?(?:[eE][-+]?\d+)?/y;
const UNESCAPED = /[ !#-[\]-\uffff]*/y;
const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;
const WORD = /-?[A-Za-z]+/y;
const WORDS = new Map<string, Value>([
  ['true', true],
  ['false', false],
  ['null', null],
  ['NaN', NaN],
  ['Infinity', Infinity],
  ['-Infinity', -Infinity],
]);

/** JSON as Python reads it. `JSON.parse` would reorder keys that look like numbers, round big ints and make `1.0` an int. */
export function parseJson(text: string, file: string): Value {
  const source = { text, file };
  checkLength(source);
  return new JsonReader(source).readDocument();
}

/** JSON values one after another, which is how `salt --out=json` prints returns as they arrive. */
export function parseJsonSequence(text: string, file: string, longest?: number): Value[] {
  const source = { text, file };
  checkLength(source, longest);
  return new JsonReader(source).readSequence();
}

class JsonReader {
  private at = 0;

  constructor(private readonly source: Source) {}

  readDocument(): Value {
    this.accept('\uFEFF');
    const value = this.readValue(0);
    this.take(BLANKS);
    if (this.at < this.source.text.length) throw this.error('text follows the end of the JSON value');
    return value;
  }

  readSequence(): Value[] {
    const values: Value[] = [];
    this.accept('\uFEFF');
    while (endOfMatch(BLANKS, this.source.text, this.at) < this.source.text.length) values.push(this.readValue(0));
    return values;
  }

  private readValue(depth: number): Value {
    if (this.accept('"')) return this.readString();
    if (this.accept('[')) return this.readList(depth + 1);
    if (this.accept('{')) return this.readMapping(depth + 1);
    const start = this.at;
    const value = this.readNumber() ?? WORDS.get(this.take(WORD));
    if (value !== undefined) return value;
    this.at = start;
    throw this.expected('a value');
  }

  private readList(depth: number): Value[] {
    const items: Value[] = [];
    this.readEntries(']', depth, () => items.push(this.readValue(depth)));
    return items;
  }

  private readMapping(depth: number): Dict {
    const mapping: Dict = new Map();
    this.readEntries('}', depth, () => {
      if (!this.accept('"')) throw this.expected('a key in double quotes');
      const key = this.readString();
      if (!this.accept(':')) throw this.expected('a colon');
      mapping.set(key, this.readValue(depth));
    });
    return mapping;
  }

  private readEntries(closer: string, depth: number, readEntry: () => void): void {
    if (depth > LIMITS.depth) throw this.error(TOO_DEEP);
    if (this.accept(closer)) return;
    do readEntry();
    while (this.accept(','));
    if (!this.accept(closer)) throw this.expected(`a comma or ${closer}`);
  }

  /** Reads on from just after the opening quote. */
  private readString(): string {
    const { text } = this.source;
    const start = this.at - 1;
    const head = this.take(UNESCAPED);
    while (this.take(ESCAPE) !== '') this.take(UNESCAPED);
    if (text[this.at] === '\\') throw this.error('this backslash starts no known escape; double it');
    if (text[this.at] !== '"') throw this.expected('a closing quote');
    this.at++;
    return this.at - start === head.length + 2 ? head : String(JSON.parse(text.slice(start, this.at)));
  }

  private readNumber(): Value | undefined {
    const whole = this.take(INTEGER);
    if (whole === '') return undefined;
    const rest = this.take(FRACTION_AND_EXPONENT);
    if (rest !== '') return float(Number(whole + rest));
    if (whole.length > LIMITS.digits) throw this.error(`a number has more than the limit of ${LIMITS.digits} digits`);
    return int(BigInt(whole));
  }

  private accept(character: string): boolean {
    this.at = endOfMatch(BLANKS, this.source.text, this.at);
    const isThere = this.source.text[this.at] === character;
    if (isThere) this.at++;
    return isThere;
  }

  private take(pattern: RegExp): string {
    const start = this.at;
    this.at = endOfMatch(pattern, this.source.text, start);
    return this.source.text.slice(start, this.at);
  }

  private expected(what: string): TextError {
    const { text } = this.source;
    if (this.at >= text.length) return this.error(`expected ${what}, but the JSON text ends`);
    const isPython = /^(?:'|True|False|None)/.test(text.slice(this.at, this.at + 'False'.length));
    return this.error(
      `expected ${what}${isPython ? "; this is Python's notation, which the json filter turns into JSON" : ''}`,
    );
  }

  private error(message: string): TextError {
    return new TextError(message, this.source, this.at);
  }
}
