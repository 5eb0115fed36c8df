import { BrineError } from '../errors';
import { repr } from '../values/print';
import { parseReplacement } from './replacement';
import { PatternError } from './scanner';
import { endsWithin } from './time-limit';
import { translate, type Translation } from './translate';

export interface PatternOptions {
  readonly ignoreCase?: boolean | undefined;
  readonly multiline?: boolean | undefined;
  readonly dotAll?: boolean | undefined;
  readonly verbose?: boolean | undefined;
  /** Keeps `\w`, `\d`, `\s` and `\b` to ASCII. */
  readonly ascii?: boolean | undefined;
}

export interface PatternMatch {
  readonly text: string;
  /** Offsets as JavaScript counts them, fit for `slice`. */
  readonly start: number;
  readonly end: number;
  /** Group 1 comes first. A group that took no part is null. */
  readonly groups: (string | null)[];
  readonly named: Map<string, string | null>;
}

const LONGEST_PATTERN = 30_000;
/** A match that cannot take more steps than this needs no watching. */
const HARMLESS_STEPS = 1e8;
const MATCH_SECONDS = 5;

/** A regular expression in Python's syntax. Throws a `PatternError` for one that is wrong or cannot be expressed. */
export class Pattern {
  readonly #translation: Translation;
  #atStart: RegExp | undefined;
  #whole: RegExp | undefined;
  #anywhere: RegExp | undefined;

  constructor(
    readonly source: string,
    { ignoreCase, multiline, dotAll, verbose, ascii }: PatternOptions = {},
  ) {
    if (source.length > LONGEST_PATTERN) {
      throw new PatternError(`a regex may be at most ${LONGEST_PATTERN} characters long`, source, LONGEST_PATTERN);
    }
    const flags = [ignoreCase && 'i', multiline && 'm', dotAll && 's', verbose && 'x', ascii && 'a'];
    this.#translation = translate(source, flags.filter(Boolean).join(''));
  }

  get groupCount(): number {
    return this.#translation.groupCount;
  }

  /** A match at the start of `text`. */
  match(text: string): PatternMatch | undefined {
    return this.#first((this.#atStart ??= this.#compile('^', '')), text);
  }

  fullmatch(text: string): PatternMatch | undefined {
    return this.#first((this.#whole ??= this.#compile('^', '$')), text);
  }

  search(text: string): PatternMatch | undefined {
    return this.findAll(text, 1)[0];
  }

  /** The matches that do not overlap, as Python's `finditer` gives them: the first `count`, or all when that is 0. */
  findAll(text: string, count = 0): PatternMatch[] {
    const matches: PatternMatch[] = [];
    if (count < 0) return matches;
    const regex = (this.#anywhere ??= this.#compile('', '', 'g'));
    this.#inTime(text, () => {
      for (const found of text.matchAll(regex)) {
        // V8 lets an empty match fall between the halves of a surrogate pair.
        if ((text.codePointAt(found.index - 1) ?? 0) > 0xffff) continue;
        if (matches.push(this.#describe(found)) === count) break;
      }
    });
    return matches;
  }

  /** Python's `sub`. A replacement that is text is a template, in which `\1` and `\g<name>` stand for groups. */
  substitute(text: string, replacement: string | ((match: PatternMatch) => string), count = 0): string {
    const replace = typeof replacement === 'string' ? this.expander(replacement) : replacement;
    let [result, offset] = ['', 0];
    for (const match of this.findAll(text, count)) {
      result += text.slice(offset, match.start) + replace(match);
      offset = match.end;
    }
    return result + text.slice(offset);
  }

  /** Checks a replacement template, and gives the function that fills it in from a match. */
  expander(template: string): (match: PatternMatch) => string {
    const parts = parseReplacement(template, this.#translation);
    return ({ text, groups }) =>
      parts.map((part) => (typeof part === 'string' ? part : part === 0 ? text : (groups[part - 1] ?? ''))).join('');
  }

  /** The text between matches, with each match's groups in between. */
  split(text: string, count = 0): (string | null)[] {
    const pieces: (string | null)[] = [];
    let offset = 0;
    for (const { start, end, groups } of this.findAll(text, count)) {
      pieces.push(text.slice(offset, start), ...groups);
      offset = end;
    }
    pieces.push(text.slice(offset));
    return pieces;
  }

  #compile(before: string, after: string, moreFlags = ''): RegExp {
    const { source, flags } = this.#translation;
    try {
      const regex = new RegExp(`${before}(?:${source})${after}`, flags + moreFlags);
      // V8 finds that a regex is too much for it only on first use.
      ''.search(regex);
      return regex;
    } catch (error) {
      if (error instanceof SyntaxError) throw new PatternError('the regex is too complex', this.source, 0);
      throw error;
    }
  }

  #first(regex: RegExp, text: string): PatternMatch | undefined {
    let match: PatternMatch | undefined;
    this.#inTime(text, () => {
      const found = regex.exec(text);
      if (found) match = this.#describe(found);
    });
    return match;
  }

  #inTime(text: string, matching: () => void): void {
    const { binary, repeats } = this.#translation.choices;
    if (2 ** binary * (text.length + 2) ** (repeats + 1) < HARMLESS_STEPS) matching();
    else if (!endsWithin(MATCH_SECONDS, matching)) {
      const shown = repr(this.source.slice(0, 120));
      throw new BrineError(`the regex ${shown} backtracks too much: it found no answer in ${MATCH_SECONDS} seconds`);
    }
  }

  #describe(found: RegExpExecArray): PatternMatch {
    const groups = Array.from({ length: this.groupCount }, (_, index) => found[index + 1] ?? null);
    const named = new Map<string, string | null>();
    for (const [name, group] of this.#translation.groupNumbers) named.set(name, found[group] ?? null);
    return { text: found[0], start: found.index, end: found.index + found[0].length, groups, named };
  }
}

/** Python's `re.escape`. */
export function escapeRegex(text: string): string {
  return text.replace(/[()[\]{}?*+\-|^$\\.&~# \t-\r]/g, '\\$&');
}
