import { BrineError, isList, repr, str, type Dict, type Value } from '@brine/core';
import { splitWords } from '../cmd/words';

/** Options that iptables knows only once it has seen the target, from iptables-extensions(8). */
const TARGET_OPTIONS = new RegExp(
  '^((set|and|or|xor|to|on|log|nflog|ulog|queue|hmark|led|rateest|ttl|hl|restore|save)-.*|' +
    'add-set|del-set|exist|timeout|checksum-fill|clamp-mss-to-pmtu|clustermac|ctevents|expevents|ctmask|nfmask|mask|' +
    'ecn-tcp-remove|gateway|hash-init|hashmode|helper|label|local-node|new|nodst|notrack|persistent|random|' +
    'random-fully|reject-with|restore|selctx|strip-options|to|total-nodes|tproxy-mark|type|zone|(src|dst)-pfx)$',
);

/** Those among them that belong to a match when the rule names it. */
const OWNED_BY_MATCH = /^(ttl|hl)-(eq|lt|gt)$/;

/** Their text is one argument, whatever it holds. */
const FREE_TEXT = /^(comment|.*log-prefix)$/;

const NEGATION = /^(!\s*|not\s+)/;

/** Salt's names for options, in the order in which they must stand, with the match that each needs. */
const LEADING: readonly (readonly [key: string, option: string, match?: string])[] = [
  ['connstate', '--state', 'state'],
  ['dport', '--dport'],
  ['sport', '--sport'],
  ['dports', '--dports', 'multiport'],
  ['sports', '--sports', 'multiport'],
  ['comment', '--comment', 'comment'],
  ['set', '--match-set'],
];

/** The arguments for iptables that a state's fields stand for. */
export function ruleWords(written: Dict): string[] {
  const fields = new Map([...written].map(([key, value]) => [str(key), value]));
  const take = (key: string): Value[] => {
    const value = fields.get(key);
    fields.delete(key);
    return value === undefined ? [] : [value];
  };
  const taken = (key: string, option: string): string[] => take(key).flatMap((value) => optionWords(option, value));

  const matches = take('match')
    .flatMap(itemsOf)
    .flatMap((names) => names.split(','))
    .map((name) => name.trim());
  const words = [...taken('if', '-i'), ...taken('of', '-o'), ...taken('protocol', '-p')];
  // The policy match has a --proto of its own.
  if (!matches.includes('policy')) words.push(...taken('proto', '-p'));
  for (const match of matches) {
    words.push(...optionWords('-m', match));
    if (['pknock', 'quota2', 'recent'].includes(match)) words.push(...taken('name_', '--name'));
  }
  for (const set of take('match-set').flatMap(itemsOf)) words.push('-m', 'set', ...optionWords('--match-set', set));
  for (const [key, option, match] of LEADING) {
    if (match && fields.has(key) && !matches.includes(match)) {
      matches.push(match);
      words.push('-m', match);
    }
    words.push(...taken(key, option));
  }
  const target = ['j', 'jump', 'target'].flatMap((key) => taken(key, '--jump'));
  const followsTarget = (key: string): boolean => TARGET_OPTIONS.test(key) && !OWNED_BY_MATCH.test(key);
  const rest = (keys: string[]): string[] => keys.flatMap((key) => taken(key, optionFor(key)));
  words.push(...rest([...fields.keys()].filter((key) => !followsTarget(key))), ...target);
  return [...words, ...rest([...fields.keys()])];
}

function optionFor(key: string): string {
  if (!/^[a-z\d][\w-]*$/i.test(key)) throw new BrineError(`${repr(key)} cannot be an option of iptables`);
  return key.length === 1 ? `-${key}` : `--${key}`;
}

function itemsOf(value: Value): string[] {
  return isList(value) ? value.map(str) : [str(value)];
}

function optionWords(option: string, value: Value): string[] {
  if (value === null || value === '') return [option];
  const items = itemsOf(value);
  if (items.some((item) => /[\r\n]/.test(item))) throw new BrineError(`the value of ${option} holds a line break`);
  if (FREE_TEXT.test(option.slice(2))) return [option, items.join().replace(/^"([^"\s]*)"$/, '$1')];
  const words = splitWords(items.map((item) => item.replace(NEGATION, '')).join());
  if (words.some((word) => word.startsWith('-')))
    throw new BrineError(`the value of ${option} holds an option; give each option as an argument of its own`);
  return [...(items.some((item) => NEGATION.test(item)) ? ['!'] : []), option, ...words];
}
