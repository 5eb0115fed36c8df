import { Fleet, type FleetOptions } from '../support/fleet';

export const MINION = 'web1';

/** The folder of Salt's commands, if there is a Salt to compare with. */
export const saltCommands = process.env.SALT_BIN;

/** Runs `use` on a master with one minion. The config folder `local` runs the same tree without a master. */
export async function withFleet<T>(options: FleetOptions, use: (fleet: Fleet) => Promise<T>): Promise<T> {
  const fleet = await Fleet.create(options);
  // Salt would otherwise spend its start waiting for reverse DNS.
  const minion = { id: MINION, enable_fqdns_grains: false };
  try {
    fleet.configureMinion('local', { ...minion, ...fleet.roots, ...options.master, file_client: 'local' });
    await fleet.startMaster();
    await fleet.startMinions({ [MINION]: minion });
    return await use(fleet);
  } finally {
    await fleet.remove();
  }
}

/** Runs `use` on two such fleets, Salt's and Brine's. */
export function withBothFleets<T>(options: FleetOptions, use: (salt: Fleet, brine: Fleet) => Promise<T>): Promise<T> {
  return withFleet({ ...options, commands: saltCommands }, (salt) => withFleet(options, (brine) => use(salt, brine)));
}
