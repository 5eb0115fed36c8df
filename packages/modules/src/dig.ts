import { Resolver } from 'node:dns/promises';
import { isIP } from 'node:net';
import { BrineError } from '@brine/core';
import { defineHost, optional, required, text, type HostFunction } from '@brine/functions';

/** Trees ask for `A` and `AAAA` alike and join the lists, so as in Salt a query that fails finds nothing. */
function defineQuery(record: string, resolve: 'resolve4' | 'resolve6'): HostFunction {
  return defineHost({
    name: `dig.${record}`,
    summary: `Lists a name's ${record} records as DNS gives them, without looking in /etc/hosts.`,
    parameters: {
      host: required(text, 'The name to look up.'),
      nameserver: optional(text, "The address of the server to ask, in place of the system's."),
    },
    run({ host, nameserver }) {
      const resolver = new Resolver({ timeout: 5000, tries: 2 });
      if (nameserver !== undefined) resolver.setServers([checkedServer(nameserver)]);
      return resolver[resolve](host).catch(() => []);
    },
  });
}

function checkedServer(address: string): string {
  if (isIP(address) || isIP(address.replace(/:\d+$/, '')) === 4) return address;
  throw new BrineError(`the nameserver must be an IP address, not '${address}'`);
}

export const digFunctions: readonly HostFunction[] = [defineQuery('A', 'resolve4'), defineQuery('AAAA', 'resolve6')];
