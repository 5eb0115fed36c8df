// One of the simulator's processes.
import { loadMinionConfig } from '@brine/config';
import { SLOW_GRAINS } from '@brine/core';
import { readHostGrains } from '@brine/modules';
import { answer, routes } from '@brine/transport';
import { context } from 'zeromq';
import { serveParent } from '../support/tool-process';
import { factsOf } from './facts';
import { toCrowd } from './messages';
import { SimulatedMinion } from './minion';

const MOST_SOCKETS = 20_000;

context.maxSockets = MOST_SOCKETS;
let minions: SimulatedMinion[] = [];

serveParent(
  routes<null>(
    answer(toCrowd.create, async ({ configDir, ids }) => {
      const { settings, opts } = loadMinionConfig(configDir);
      const { grains, slow } = await readHostGrains({ id: settings.id, opts });
      const host = { grains, opts: new Map(opts).set(SLOW_GRAINS, [...slow]) };
      minions = ids.map((id) => new SimulatedMinion(factsOf(id, host), settings));
      return null;
    }),
    answer(toCrowd.connect, () => {
      for (const { link } of minions) void link.keepConnected();
      return null;
    }),
    answer(toCrowd.countConnected, () => minions.filter(({ link }) => link.channel).length),
  ),
);
