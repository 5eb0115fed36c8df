import type { FleetMember, Matches, MinionAnswer } from '@brine/console';
import { compareText, dict, isList, str, type Dict, type Value } from '@brine/core';
import { printableLine } from '@brine/output';
import { impliedTargetType } from '@brine/target';
import type { RunnerContext } from '../runners/context';
import { shown } from '../runners/shown';
import { Reader } from './reader';
import { fieldsOf } from './wording';

const LONGEST_CELL = 100;

export function everyMinion({ roster }: RunnerContext): string[] {
  return roster.select({ kind: 'glob', pattern: '*' }).minions;
}

export async function fleet(context: RunnerContext): Promise<FleetMember[]> {
  const { roster, cluster } = context;
  cluster.assertSeated();
  const reader = new Reader(context);
  const members: FleetMember[] = [];
  for (const id of everyMinion(context)) {
    const cells = shown(cellsOf(roster.targeted(id)?.grains ?? dict()), roster.secretsOf(id), context);
    const [system = '', address = '', release = ''] = Array.from(cells.values(), (cell) =>
      printableLine(str(cell).slice(0, LONGEST_CELL)),
    );
    members.push({ id, isConnected: roster.isConnected(id), system, address, release });
    await reader.pause();
  }
  return members;
}

function cellsOf(grains: Dict): Dict {
  const grain = (name: string): Value => grains.get(name) ?? '';
  const addresses = grain('ipv4');
  const listed = isList(addresses) ? addresses.map(str) : [];
  return dict({
    system: `${str(grain('os'))} ${str(grain('osrelease'))}`.trim(),
    address: listed.find((address) => !address.startsWith('127.')) ?? listed[0] ?? '',
    release: grain('brineversion'),
  });
}

/** The launcher refuses a target that its user may not try. */
export function matches(expression: string, { launcher, roster }: RunnerContext): Matches {
  return roster.select(launcher.audienceOf({ expression, type: impliedTargetType(expression) }).target);
}

export function minion(id: string, context: RunnerContext): MinionAnswer {
  const { roster, cluster } = context;
  cluster.assertSeated();
  const known = roster.targeted(id);
  if (!known) return null;
  const grains = fieldsOf(shown(known.grains ?? dict(), roster.secretsOf(id), context));
  return {
    isConnected: roster.isConnected(id),
    grains: grains.sort((a, b) => compareText(a.label, b.label)),
  };
}
