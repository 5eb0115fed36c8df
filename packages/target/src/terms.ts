import { Pattern, PatternError } from '@brine/core';
import { parseSubnet } from './subnet';
import type { DataTarget, Target, TargetType } from './target';
import type { Token } from './tokens';

export type TermType = Exclude<TargetType, 'compound' | 'nodegroup'>;

const MOST_KEYS = 64;
const MOST_WILDCARD_KEYS = 8;

/** Reads one matcher. All that could be wrong with it is found here, and none of it when minions are matched. */
export function parseTerm(type: TermType, token: Token, delimiter: string): Target {
  if (token.text.trim() === '') throw token.fault('there is nothing here to match');
  switch (type) {
    case 'glob':
      return { kind: 'glob', pattern: token.text };
    case 'pcre':
      checkRegexes([token]);
      return { kind: 'regex', pattern: token.text };
    case 'list':
      return listTerm(token.text.split(/[\s,]+/));
    case 'ipcidr':
      return subnetTerm(token);
    case 'grain':
      return dataTerm('grains', 'glob', token, delimiter);
    case 'grain_pcre':
      return dataTerm('grains', 'regex', token, delimiter);
    case 'pillar':
      return dataTerm('pillar', 'glob', token, delimiter);
    case 'pillar_pcre':
      return dataTerm('pillar', 'regex', token, delimiter);
    case 'pillar_exact':
      return dataTerm('pillar', 'exact', token, delimiter);
  }
}

export function listTerm(ids: readonly string[]): Target {
  return { kind: 'list', ids: [...new Set(ids)].filter(Boolean) };
}

function subnetTerm(token: Token): Target {
  const subnet = parseSubnet(token.text);
  if (!subnet) throw token.fault('expected an IP address, or a subnet such as 10.0.0.0/24');
  if (subnet.hasHostBits) throw token.fault(`this address is inside a subnet; did you mean ${subnet.text}?`);
  return { kind: 'subnet', network: subnet.text };
}

function dataTerm(source: DataTarget['source'], syntax: DataTarget['syntax'], token: Token, delimiter: string): Target {
  if (delimiter === '') throw token.fault('the delimiter is empty');
  const keys = token.text.split(delimiter).slice(0, -1);
  if (keys.length === 0) throw token.slice(token.text.length).fault(`expected '${delimiter}' and a value to match`);
  if (keys.length > MOST_KEYS) throw token.fault(`it has more than ${MOST_KEYS} keys`);
  if (keys.filter((key) => key === '*').length > MOST_WILDCARD_KEYS) {
    throw token.fault(`more than ${MOST_WILDCARD_KEYS} of its keys are '*'`);
  }
  if (syntax === 'regex') checkRegexes(possibleValues(token, keys, delimiter));
  return { kind: 'data', source, syntax, expression: token.text, delimiter };
}

/** The value may start after any delimiter, but surely has started once a bracket opens. */
function possibleValues(token: Token, keys: readonly string[], delimiter: string): Token[] {
  const values: Token[] = [];
  for (const key of keys) {
    if (values.length > 0 && /[([]/.test(key)) break;
    values.push((values.at(-1) ?? token).slice(key.length + delimiter.length));
  }
  return values;
}

/** Passes when any of the candidates is a regex. */
function checkRegexes(candidates: readonly Token[]): void {
  for (const token of candidates) {
    try {
      new Pattern(token.text).match('');
      return;
    } catch (error) {
      if (!(error instanceof PatternError)) throw error;
      if (token === candidates.at(-1)) throw token.slice(error.offset).fault(`in its regex, ${error.reason}`);
    }
  }
}
