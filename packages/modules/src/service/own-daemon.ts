import type { HostContext } from '@brine/functions';
import type { Verb } from './service';

const MINION_SERVICE = /^(salt|brine)-minion(\.service)?$/;

/** Waiting for that would wait for this very job to end. The daemon lets a run finish before it goes. */
export function stopsOwnDaemon(name: string, verb: Verb, { opts }: HostContext): boolean {
  return opts.get('__cli') === 'salt-minion' && MINION_SERVICE.test(name) && verb !== 'start' && verb !== 'reload';
}
