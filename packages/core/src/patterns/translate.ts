import { category, literal, readEscapedCharacter, readSet, type CharacterMode } from './characters';
import { Scanner } from './scanner';

export interface Translation {
  readonly source: string;
  readonly flags: string;
  readonly groupCount: number;
  readonly groupNumbers: ReadonlyMap<string, number>;
  /** Where matching can backtrack: among two ways, or among as many as the text is long. Nested repeats are infinite. */
  readonly choices: { readonly binary: number; readonly repeats: number };
}

const DEEPEST_NESTING = 200;
const REPEAT = /[*+?]|\{(?=[\d,])(\d*)(?:(,)(\d*))?\}/y;
const GROUP_NAME = /^[\p{ID_Start}_]\p{ID_Continue}*$/u;
const TURNS_OFF_IGNORE_CASE = /\(\?[a-z]*-[a-z]*i/;

/** Rewrites a regex from Python's syntax to JavaScript's. `flags` holds Python's letters: any of `aimsx`. */
export function translate(source: string, flags: string): Translation {
  const translator = new Translator(source, flags);
  const translation = translator.translate();
  // A flag such as `(?i)` also governs what came before it.
  return translator.wholePatternFlags === flags ? translation : translate(source, translator.wholePatternFlags);
}

class Translator {
  wholePatternFlags: string;
  #flags: string;
  #depth = 0;
  #groupCount = 0;
  readonly #choices = { binary: 0, repeats: 0 };
  readonly #closedGroups = new Set<number>();
  readonly #groupNumbers = new Map<string, number>();
  readonly #scanner: Scanner;
  readonly #ignoresCaseThroughout: boolean;

  constructor(source: string, flags: string) {
    this.#scanner = new Scanner(source);
    this.#flags = this.wholePatternFlags = flags;
    this.#ignoresCaseThroughout = flags.includes('i') && !TURNS_OFF_IGNORE_CASE.test(source);
  }

  translate(): Translation {
    const source = this.#alternatives();
    if (!this.#scanner.isAtEnd) throw this.#scanner.fault("this ')' closes nothing", this.#scanner.offset);
    const flags = this.#ignoresCaseThroughout ? 'isu' : 'su';
    return { source, flags, groupCount: this.#groupCount, groupNumbers: this.#groupNumbers, choices: this.#choices };
  }

  get #mode(): CharacterMode {
    const spellsOutCase = this.#flags.includes('i') && !this.#ignoresCaseThroughout;
    return { ascii: this.#flags.includes('a'), spellsOutCase };
  }

  #alternatives(): string {
    const scanner = this.#scanner;
    let result = '';
    while (true) {
      this.#skipIgnored();
      const start = scanner.offset;
      if (scanner.isAtEnd || scanner.source[start] === ')') return result;
      if (scanner.take(REPEAT)) throw scanner.fault('there is nothing here to repeat', start);
      if (scanner.skip('|')) {
        this.#choices.binary++;
        result += '|';
      } else result += this.#anchor() ?? this.#repeatedAtom();
    }
  }

  #repeatedAtom(): string {
    const choices = this.#choices;
    const before = choices.binary + choices.repeats;
    const [atom, repeat] = [this.#atom(), this.#repeat()];
    if (repeat.startsWith('?')) choices.binary++;
    else if (repeat) choices.repeats += choices.binary + choices.repeats > before ? Infinity : 1;
    return atom + repeat;
  }

  /** Moves past what matches nothing: comments, flags for the whole pattern, and a verbose pattern's layout. */
  #skipIgnored(): void {
    const scanner = this.#scanner;
    while (true) {
      if (this.#flags.includes('x')) scanner.take(/(?:[ \t-\r]|#[^\n]*)*/y);
      const found = scanner.take(/\(\?(?:#[^)]*|([aimsux]+))\)/y);
      if (!found) return;
      for (const flag of found[1] ?? '') {
        if (!this.wholePatternFlags.includes(flag)) this.wholePatternFlags += flag;
        this.#flags += flag;
      }
    }
  }

  #anchor(): string | undefined {
    const written = this.#scanner.take(/[$^]|\\[AZbB]/y)?.[0];
    if (written === undefined) return undefined;
    if (written === '^') return this.#flags.includes('m') ? '(?<=^|\\n)' : '^';
    if (written === '$') return this.#flags.includes('m') ? '(?=\\n|$)' : '(?=\\n?$)';
    if (written === '\\A') return '^';
    if (written === '\\Z') return '$';
    const word = `[${category('w', this.#mode)}]`;
    const boundary = `(?<=${word})(?!${word})|(?<!${word})(?=${word})`;
    return written === '\\b' ? `(?:${boundary})` : `(?!${boundary}|^$)`;
  }

  #atom(): string {
    const start = this.#scanner.offset;
    const character = this.#scanner.next();
    if (character === '.') return this.#flags.includes('s') ? '.' : '[^\\n]';
    if (character === '[') return readSet(this.#scanner, this.#mode);
    if (character === '(') return this.#group(start);
    return character === '\\' ? this.#escape(start) : literal(character, this.#mode);
  }

  #repeat(): string {
    this.#skipIgnored();
    const scanner = this.#scanner;
    const start = scanner.offset;
    const found = scanner.take(REPEAT);
    if (!found) return '';
    const [written, least, comma = '', most = ''] = found;
    if (most && Number(least) > Number(most)) throw scanner.fault('the least count is above the greatest', start);
    if (scanner.skip('+')) throw scanner.fault('possessive repeats are not supported', start);
    return (least === undefined ? written : `{${least || 0}${comma}${most}}`) + (scanner.skip('?') ? '?' : '');
  }

  #escape(start: number): string {
    const letter = this.#scanner.take(/[dsw]/iy)?.[0];
    if (letter === 'W') return `[^${category('w', this.#mode)}]`;
    if (letter) return `[${category(letter, this.#mode)}]`;
    const digits = this.#scanner.take(/(?![0-7]{3})[1-9]\d?/y)?.[0];
    if (digits) return this.#reference(Number(digits), start);
    return literal(readEscapedCharacter(this.#scanner), this.#mode);
  }

  #reference(group: number | undefined, start: number): string {
    if (group === undefined || !this.#closedGroups.has(group)) {
      throw this.#scanner.fault('this refers to no group that ends before it', start);
    }
    if (this.#mode.spellsOutCase) {
      throw this.#scanner.fault('a back-reference can ignore case only if the whole pattern does', start);
    }
    return `(?:\\${group})`;
  }

  #group(start: number): string {
    const scanner = this.#scanner;
    if (!scanner.skip('?')) return this.#capture(start);
    const lookaround = scanner.take(/<?[=!]/y)?.[0];
    if (lookaround) return `(?:(?${lookaround}${this.#body(start)}))`;
    const name = scanner.take(/P<([^>]*)>/y)?.[1];
    if (name !== undefined) return this.#namedCapture(name, start);
    const referred = scanner.take(/P=([^)]*)\)/y)?.[1];
    if (referred !== undefined) return this.#reference(this.#groupNumbers.get(referred), start);
    const scoped = scanner.take(/([aimsux]*)(?:-([imsx]+))?:/y);
    if (scoped) return this.#scoped(scoped[1] ?? '', scoped[2] ?? '', start);
    if (scanner.skip('(')) throw scanner.fault('conditional groups are not supported', start);
    if (scanner.skip('>')) throw scanner.fault('atomic groups are not supported', start);
    if (scanner.skip('<')) throw scanner.fault('a named group is written (?P<name>...)', start);
    throw scanner.fault(`unknown kind of group (?${scanner.next()}`, start);
  }

  #namedCapture(name: string, start: number): string {
    if (!GROUP_NAME.test(name)) throw this.#scanner.fault(`'${name}' cannot name a group`, start);
    if (this.#groupNumbers.has(name)) throw this.#scanner.fault(`two groups are named '${name}'`, start);
    this.#groupNumbers.set(name, this.#groupCount + 1);
    return this.#capture(start);
  }

  #capture(start: number): string {
    const group = ++this.#groupCount;
    const body = this.#body(start);
    this.#closedGroups.add(group);
    return `(${body})`;
  }

  #scoped(on: string, off: string, start: number): string {
    const outer = this.#flags;
    const dropped = on.includes('u') ? `${off}a` : off;
    this.#flags = outer.replace(/./g, (flag) => (dropped.includes(flag) ? '' : flag)) + on;
    const body = this.#body(start);
    this.#flags = outer;
    return `(?:${body})`;
  }

  #body(start: number): string {
    if (++this.#depth > DEEPEST_NESTING) throw this.#scanner.fault(`groups nest over ${DEEPEST_NESTING} deep`, start);
    const body = this.#alternatives();
    if (!this.#scanner.skip(')')) throw this.#scanner.fault("this '(' is never closed", start);
    this.#depth--;
    return body;
  }
}
