import { Fleet, type FleetOptions } from '../support/fleet';

export const MINION = 'web1';

/** The folder of Salt's commands, if there is a Salt to compare with. */
export const saltCommands = process.env.SALT_BIN;

type BenchOptions = FleetOptions & { readonly minions?: number };

/** Runs `use` on a master with its minions, by default one. The config folder `local` runs the same tree without a master. */
export async function withFleet<T>(options: BenchOptions, use: (fleet: Fleet) => Promise<T>): Promise<T> {
  // The default of both. At `info`, each would log every state.
  const fleet = await Fleet.create({ logLevel: 'warning', ...options });
  // Salt would otherwise spend its start waiting for reverse DNS.
  const minion = { id: MINION, enable_fqdns_grains: false };
  try {
    fleet.configureMinion('local', { ...minion, ...fleet.roots, ...options.master, file_client: 'local' });
    await fleet.startMaster();
    const ids = Array.from({ length: options.minions ?? 1 }, (_, index) => `web${index + 1}`);
    for (const id of ids) await fleet.startMinions({ [id]: { ...minion, id } });
    return await use(fleet);
  } finally {
    await fleet.remove();
  }
}

/** Runs `use` on two such fleets, Salt's and Brine's. */
export function withBothFleets<T>(options: BenchOptions, use: (salt: Fleet, brine: Fleet) => Promise<T>): Promise<T> {
  return withFleet({ ...options, commands: saltCommands }, (salt) => withFleet(options, (brine) => use(salt, brine)));
}
