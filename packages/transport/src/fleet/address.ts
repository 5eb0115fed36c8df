import { lookup } from 'node:dns/promises';
import { BrineError, describeError, errorCode } from '@brine/core';

export interface Address {
  readonly host: string;
  readonly port: number;
}

export function describeAddress({ host, port }: Address): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

// ZeroMQ would look the name up on its one I/O thread, and say nothing when that fails.
export async function resolveHost(host: string, ipv6: boolean): Promise<string> {
  return (await lookup(host, { order: ipv6 ? 'ipv6first' : 'ipv4first' })).address;
}

const BIND_FAULTS = new Map([
  ['EADDRINUSE', 'the port is in use; is another master running?'],
  ['EADDRNOTAVAIL', 'this host has no such address'],
  ['ENODEV', 'this host has no such address'],
  ['EACCES', 'this user may not use that port'],
]);

export function bindError(address: Address, setting: string, error: unknown): BrineError {
  const cause = BIND_FAULTS.get(errorCode(error) ?? '') ?? describeError(error);
  return new BrineError(`cannot listen on ${describeAddress(address)} (${setting}): ${cause}`);
}
