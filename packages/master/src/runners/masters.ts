import { masterId } from '@brine/config';
import { BRINE_VERSION, BrineError, compareText, describeError, dict, within, type Dict } from '@brine/core';
import { Returned } from '@brine/functions';
import type { Channel } from '@brine/transport';
import type { Peer } from '../cluster/cluster';
import { differencesFrom, takeInventory } from '../cluster/inventory';
import { toPeer, type Inventory } from '../cluster/messages';
import { defineQueryRunner } from './context';

/** Each master reads its whole tree. */
const PATIENCE_MS = 30_000;

export const mastersRunner = defineQueryRunner({
  name: 'manage.masters',
  summary:
    "The masters that share the store, with their versions and minions, and how their roots and settings differ from this one's.",
  parameters: {},
  async run(_, context) {
    const { cluster, roster } = context;
    cluster.assertSeated();
    const everyone = roster.select({ kind: 'glob', pattern: '*' }).minions;
    const heldBy = (peer: Channel): string[] =>
      everyone.filter((id) => !roster.daemonOf(id) && cluster.peerHolding(id) === peer);
    const peers = cluster.others().toSorted((one, other) => compareText(one.name, other.name));
    const own = peers.some(({ channel }) => channel) ? await takeInventory(context) : new Map<never, never>();
    const described = await Promise.all(peers.map((peer) => describePeer(peer, own, heldBy)));

    const minions = everyone.filter((id) => roster.daemonOf(id));
    const masters = dict({
      [masterId(context.opts)]: dict({ status: 'this master', version: BRINE_VERSION, minions }),
    });
    for (const { name, id, fields } of described) masters.set(masters.has(name) ? `${name} (${id})` : name, fields);
    return new Returned(masters, described.some(({ fields }) => fields.has('differences')) ? 1 : 0);
  },
});

async function describePeer(peer: Peer, own: Inventory, heldBy: (peer: Channel) => string[]) {
  const { name, id, version, channel, seenAt } = peer;
  const named = (fields: Dict) => ({ name, id, fields });
  if (!channel) return named(dict({ status: 'gone', version, last_seen: new Date(seenAt).toISOString() }));
  const minions = heldBy(channel);
  const late = () => new BrineError('it did not answer in time');
  const differences = await within(PATIENCE_MS, channel.request(toPeer.inventory, null), late).then(
    (theirs) => differencesFrom(own, theirs),
    (error: unknown) => [`it could not be compared: ${describeError(error)}`],
  );
  return named(dict({ status: 'up', version, minions, differences: differences.length > 0 ? differences : undefined }));
}
