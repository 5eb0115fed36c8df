import { dict, type MinionFacts } from '@brine/core';

export const ROLES = ['web', 'db', 'cache', 'queue', 'build'];

/** The real host's grains and settings, with a name, an address, a `number` and a `role` of the minion's own. */
export function factsOf(id: string, host: Omit<MinionFacts, 'id'>): MinionFacts {
  const number = Number(/\d+$/.exec(id)?.[0]);
  const own = dict({
    ...{ id, host: id, nodename: id, fqdn: `${id}.example.com`, server_id: number },
    ipv4: ['127.0.0.1', `10.${number >> 16}.${(number >> 8) & 255}.${number & 255}`],
    number,
    role: ROLES[number % ROLES.length],
  });
  return { id, grains: new Map([...host.grains, ...own]), opts: new Map(host.opts).set('id', id) };
}
