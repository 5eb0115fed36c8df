import { escapeRegex, isTruthy, matchesGlobOrRegex, Pattern, tuple } from '@brine/core';
import type { PatternMatch, Value } from '@brine/core';
import { asString, checkTextLength, iterate } from '@brine/jinja';
import type { Filters } from './arguments';

export const patternFilters: Filters = {
  regex_escape: ['', (value) => escapeRegex(asString(value))],
  regex_match: ['rgx ignorecase? multiline?', (value, args) => groupsOf(patternFrom(args).match(asString(value)))],
  regex_search: ['rgx ignorecase? multiline?', (value, args) => groupsOf(patternFrom(args).search(asString(value)))],
  regex_replace: [
    'rgx val ignorecase? multiline?',
    (value, [regex, replacement, ...flags]) =>
      replaceAll(patternFrom([regex, ...flags]), asString(value), asString(replacement)),
  ],
  check_whitelist_blacklist: [
    'whitelist? blacklist?',
    (value, [allowed = null, denied = null]) =>
      !isListed(value, denied) && (!isTruthy(allowed) || isListed(value, allowed)),
  ],
};

export function matchesAtStart(value: Value, args: readonly (Value | undefined)[]): boolean {
  return patternFrom(args).match(asString(value)) !== undefined;
}

function patternFrom([regex, ignoreCase = false, multiline = false]: readonly (Value | undefined)[]): Pattern {
  return new Pattern(asString(regex), { ignoreCase: isTruthy(ignoreCase), multiline: isTruthy(multiline) });
}

function replaceAll(pattern: Pattern, text: string, template: string): string {
  const expand = pattern.expander(template);
  let added = 0;
  return pattern.substitute(text, (match) => {
    const replacement = expand(match);
    checkTextLength((added += replacement.length));
    return replacement;
  });
}

function groupsOf(match: PatternMatch | undefined): Value {
  return match ? tuple(match.groups) : null;
}

function isListed(value: Value, listed: Value): boolean {
  if (!isTruthy(listed) || typeof value !== 'string') return false;
  const expressions = typeof listed === 'string' ? [listed] : iterate(listed);
  return expressions.some((expression) => typeof expression === 'string' && matchesGlobOrRegex(expression, value));
}
