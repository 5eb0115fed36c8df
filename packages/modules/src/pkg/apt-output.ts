import type { Dict } from '@brine/core';
import { Inventory, type PackageRecord, type Step } from './inventory';
import { linesOf, type Offer } from './manager';

type Normalize = (name: string) => string;

export const STATUS_FORMAT = '${Package}:${Architecture}\t${Version}\t${Status}\t${Provides}\n';

export function parseStatus(output: string, normalize: Normalize): Inventory {
  const records: PackageRecord[] = [];
  const holds = new Set<string>();
  for (const line of linesOf(output)) {
    const [qualified = '', version = '', status = '', provided = ''] = line.split('\t');
    const [selection, , state = ''] = status.split(' ');
    const name = normalize(qualified.replace(/:$/, ''));
    if (selection === 'hold') holds.add(name);
    if (state === 'not-installed') continue;
    const provides = provided.replace(/\(.*?\)/g, '').match(/[^\s,]+/g) ?? [];
    records.push({ name, version, condition: conditionOf(state), provides });
  }
  return new Inventory(records, holds);
}

function conditionOf(state: string): PackageRecord['condition'] {
  if (state === 'config-files') return 'removed';
  return state === 'installed' || state.startsWith('triggers-') ? 'installed' : 'broken';
}

/** Reads `apt-cache policy`, which has an indented block for each name that it knows. */
export function parsePolicy(output: string): Map<string, Offer> {
  const offers = new Map<string, Offer>();
  for (const [, name = '', block = ''] of output.matchAll(/^(\S+):\n((?: .*\n)*)/gm)) {
    const candidate = /^ {2}Candidate: (?!\(none\))(\S+)/m.exec(block)?.[1];
    const versions = [...block.matchAll(/^ (?:\*\*\*| {3}) (\S+) /gm)].map(([, version = '']) => version);
    offers.set(name, { candidate, versions });
  }
  return offers;
}

/** Reads `apt-get --simulate`. A package that was left half installed has a `Conf` line and no `Inst`. */
export function parseSimulation(output: string, normalize: Normalize): Step[] {
  const lines = output.matchAll(/^(Inst|Conf|Remv|Purg) (\S+)(?: \[(\S+)\])?(?: \((\S+))?/gm);
  return [...lines].map(([, verb, name = '', old = '', version = '']) =>
    verb === 'Inst' || verb === 'Conf'
      ? { kind: 'replace', name: normalize(name), version }
      : { kind: 'drop', name: normalize(name), version: old },
  );
}

/** Reads `apt-get update`. As in Salt, an index is True if it was fetched, None if unchanged, and otherwise False. */
export function parseUpdate(output: string): Dict {
  const lines = output.matchAll(/^(Get|Hit|Ign|Err)\S* (.*?)(?: \[[^\]]*B\])?$/gm);
  return new Map([...lines].map(([, verb, index = '']) => [index, verb === 'Hit' ? null : verb === 'Get']));
}
