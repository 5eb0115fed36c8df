import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { connect } from 'node:net';
import { hostname } from 'node:os';
import { BrineError, dict } from '@brine/core';
import {
  defineQuery,
  flag,
  integer,
  number,
  oneOf,
  optional,
  required,
  text,
  type HostFunction,
} from '@brine/functions';
import { reverseNames } from '../grains/slow';
import { attempt } from '../host/act';

async function accepts(host: string, port: number, seconds: number, signal: AbortSignal): Promise<boolean> {
  const socket = connect({ host, port, timeout: seconds * 1000, signal });
  socket.on('timeout', () => socket.destroy(new BrineError('no answer')));
  const isOpen = await once(socket, 'connect').then(Boolean, () => false);
  socket.destroy();
  return isOpen;
}

export const reachFunctions: readonly HostFunction[] = [
  defineQuery({ name: 'network.get_hostname', summary: "Returns the host's name.", parameters: {}, run: hostname }),
  defineQuery({
    name: 'network.get_fqdn',
    summary: "Returns the host's full name, as the fqdn grain has it.",
    parameters: {},
    run: (_, { grains }) => grains.get('fqdn') ?? hostname(),
  }),
  defineQuery({
    name: 'network.fqdns',
    summary: "Returns the names that the host's addresses resolve to.",
    parameters: {},
    run: () => dict({ fqdns: reverseNames() }),
  }),
  defineQuery({
    name: 'network.connect',
    summary: 'Says whether a TCP port accepts a connection.',
    parameters: {
      host: required(text, 'A name or an address.'),
      port: required(integer, 'The port.'),
      proto: optional(oneOf('tcp'), 'The protocol.'),
      timeout: optional(number, 'Seconds to wait.', 5),
      family: optional(oneOf('ipv4', 'ipv6'), 'The one family to try.'),
    },
    async run({ host, port, timeout, family }, { signal }) {
      if (port < 1 || port > 65_535) throw new BrineError(`${port} is not a port`);
      const found = await lookup(host, { family: Number(family?.at(-1) ?? 0) }).catch(() => undefined);
      if (!found?.address)
        return dict({ result: false, comment: `Unable to resolve host ${host} on tcp port ${port}` });
      const result = await accepts(found.address, port, timeout, signal);
      const outcome = result ? 'Successfully connected' : 'Unable to connect';
      return dict({ result, comment: `${outcome} to ${host} (${found.address}) on tcp port ${port}` });
    },
  }),
  defineQuery({
    name: 'network.ping',
    summary: 'Pings a host four times, and returns what ping printed.',
    parameters: {
      host: required(text, 'A name or an address.'),
      timeout: optional(number, 'Seconds to wait for each answer.'),
      return_boolean: optional(flag, 'Whether to say only if the host answered.', false),
    },
    async run({ host, timeout, return_boolean }, context) {
      const wait = timeout ? ['-W', String(timeout)] : [];
      const { status, stdout, stderr } = await attempt('ping', [...wait, '-c', '4', '--', host], context);
      return return_boolean ? status === 0 : (stdout + stderr).trimEnd();
    },
  }),
];
