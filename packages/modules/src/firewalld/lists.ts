import { dict, type Value } from '@brine/core';
import type { Answers } from '../host/answers';
import { FIREWALL_CMD } from './client';

/** One of the lists that a zone or a service has. */
export interface List {
  /** Its key in `changes`. */
  readonly key: string;
  readonly heading: string;
  /** What follows `--add-` and `--remove-`. */
  readonly option: string;
  readonly show?: (item: string) => Value;
}

export interface Difference {
  readonly options: readonly string[];
  readonly changes: readonly (readonly [string, Value])[];
}

export function differenceOf(
  list: List,
  present: readonly string[],
  wanted: readonly string[],
  prune: boolean,
): Difference {
  const added = [...new Set(wanted)].filter((item) => !present.includes(item));
  const removed = prune ? present.filter((item) => !wanted.includes(item)) : [];
  const adding = added.map((item) => `--add-${list.option}=${item}`);
  const removing = removed.map((item) => `--remove-${list.option}=${item}`);
  // Adding first shows a slip before anything is lost. A removal may then take an added item along, as a range of ports does.
  const options = [...adding, ...removing, ...(removing.length > 0 ? adding : [])];
  const shown = (items: readonly string[]): Value[] => items.map((item) => list.show?.(item) ?? item);
  const change = dict({ old: shown(present), new: shown(prune ? wanted : [...present, ...added]) });
  return { options, changes: options.length > 0 ? [[list.key, change]] : [] };
}

/** From Salt's `80:8080:tcp` or `80:8080:tcp:10.0.0.1`. */
export function forwardOf(written: string): string {
  const [port = '', toPort = '', protocol = '', ...address] = written.split(':');
  return `port=${port}:proto=${protocol}:toport=${toPort}:toaddr=${address.join(':')}`;
}

export function showForward(forward: string): Value {
  const [, port, protocol, toPort, address] = /^port=(.*):proto=(.*):toport=(.*):toaddr=(.*)$/.exec(forward) ?? [];
  return dict({ 'Source port': port, 'Destination port': toPort, Protocol: protocol, 'Destination address': address });
}

/** A rich rule as the zone lists it. firewalld quotes every value, and has an order of its own for the parts. */
export async function spellingOf(
  rule: string,
  zone: string,
  present: readonly string[],
  answers: Answers,
): Promise<string> {
  const quoted = partsOf(rule).join(' ');
  if (present.includes(quoted)) return quoted;
  const inAnyOrder = (text: string): string => partsOf(text).sort().join(' ');
  const alike = present.find((other) => inAnyOrder(other) === inAnyOrder(rule));
  if (alike === undefined) return quoted;
  const answer = await answers.of(FIREWALL_CMD, '--permanent', `--zone=${zone}`, `--query-rich-rule=${quoted}`);
  return answer.status === 0 ? alike : quoted;
}

function partsOf(rule: string): string[] {
  const parts = rule.match(/(?:[^\s"']|"[^"]*"|'[^']*')+/g) ?? [];
  return parts.map((part) => part.replace(/=(["']?)(.*)\1$/, '="$2"'));
}
