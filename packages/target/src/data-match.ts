import { compileGlob, isDict, isList, Pattern, PatternError, stepInto, str, type Dict, type Value } from '@brine/core';
import type { DataTarget } from './target';

/** What is left of an expression such as `users:*:shell:/bin/*` after some of its keys. */
interface Remainder {
  readonly text: string;
  readonly matchesText: (text: string) => boolean;
  readonly allowsWildcards: boolean;
  /** Its first key and what follows that, unless it holds no more delimiter. */
  readonly step: { readonly key: string; readonly rest: Remainder } | undefined;
}

/** A value may itself hold the delimiter, so after each key all the rest is tried as the value. */
export function compileDataMatch(target: DataTarget): (data: Dict) => boolean {
  const whole = remainderOf(target.expression, target);
  return (data) => matchesBelow(data, whole) || matchesAnyKey(data, whole);
}

function remainderOf(text: string, target: DataTarget): Remainder {
  const { syntax, delimiter } = target;
  const end = text.indexOf(delimiter);
  let matches: ((text: string) => boolean) | undefined;
  return {
    text,
    matchesText: (other) => (matches ??= textMatcher(text, syntax))(other),
    allowsWildcards: syntax !== 'exact',
    step:
      end < 0 ? undefined : { key: text.slice(0, end), rest: remainderOf(text.slice(end + delimiter.length), target) },
  };
}

/** Keys are matched as written, and values in any letter case. */
function textMatcher(written: string, syntax: DataTarget['syntax']): (text: string) => boolean {
  if (syntax === 'regex') return regexMatcher(written);
  const lowered = written.toLowerCase();
  const matches = syntax === 'glob' ? compileGlob(lowered) : (text: string) => text === lowered;
  return (text) => matches(text.toLowerCase());
}

function regexMatcher(source: string): (text: string) => boolean {
  try {
    const pattern = new Pattern(source, { ignoreCase: true });
    return (text) => pattern.match(text) !== undefined;
  } catch (error) {
    // Cutting `os:(?:a|b)` at its second colon leaves no regex, and the parser has seen that another cut does.
    if (error instanceof PatternError) return () => false;
    throw error;
  }
}

function matchesValue(value: Value, remainder: Remainder): boolean {
  if (isDict(value)) return value.size > 0 && matchesMapping(value, remainder);
  if (!isList(value)) return remainder.matchesText(str(value));
  const matchesItem = (item: Value): boolean =>
    (isDict(item) && matchesMapping(item, remainder)) || remainder.matchesText(str(item));
  if (value.some(matchesItem)) return true;
  // The mappings in the list have had their turn, which leaves an index.
  return /^-?\d+$/.test(remainder.step?.key ?? '') && matchesBelow(value, remainder);
}

/** A mapping matches the name of any of its keys. */
function matchesMapping(mapping: Dict, remainder: Remainder): boolean {
  if (mapping.has(remainder.text) || (remainder.allowsWildcards && remainder.text === '*')) return true;
  return matchesBelow(mapping, remainder) || matchesAnyKey(mapping, remainder);
}

function matchesBelow(container: Value, { step }: Remainder): boolean {
  if (!step) return false;
  const value = stepInto(container, step.key);
  return value !== undefined && matchesValue(value, step.rest);
}

/** The key `*` stands for any one key, or for none. */
function matchesAnyKey(mapping: Dict, { step, allowsWildcards }: Remainder): boolean {
  if (step?.key !== '*' || !allowsWildcards) return false;
  if (matchesMapping(mapping, step.rest)) return true;
  for (const value of mapping.values()) {
    if (isDict(value)) {
      if (matchesMapping(value, step.rest)) return true;
    } else if ((isList(value) ? value : [value]).some((item) => step.rest.matchesText(str(item)))) return true;
  }
  return false;
}
