import { lookup } from 'node:dns/promises';
import { defineQuery, required, text, type HostFunction } from '@brine/functions';

function defineLookup(record: string, family: 4 | 6): HostFunction {
  return defineQuery({
    name: `dnsutil.${record}`,
    summary: `Lists a host's IPv${family} addresses as the system's resolver gives them, or says that it has none.`,
    parameters: { host: required(text, 'The name of the host.') },
    refuses: ['nameserver'],
    run: ({ host }) =>
      lookup(host, { family, all: true }).then(
        (found) => found.filter((each) => each.family === family).map(({ address }) => address),
        () => `Unable to resolve ${host}`,
      ),
  });
}

export const dnsutilFunctions: readonly HostFunction[] = [defineLookup('A', 4), defineLookup('AAAA', 6)];
