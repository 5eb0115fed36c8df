import type { Ending, KeyRecord, KeyState, Value } from '@brine/core';
import type { Job, MinionData, PartId } from '@brine/store';

export const AWAY: Ending = { outcome: 'not connected' };
export const LOST: Ending = { outcome: 'lost', reason: 'it vanished' };

export const jid = (serial: number): string => String(serial).padStart(20, '0');
export const key = (id: string, state: KeyState, publicKey = `key of ${id}`): KeyRecord => ({ id, publicKey, state });
export const returned = (value: Value): Ending => ({ outcome: 'returned', result: { value, retcode: 0 } });
export const web = (serial: number): PartId => ({ jid: jid(serial), minion: 'web' });
export const data = (id: string): MinionData => ({ id, grains: Uint8Array.of(1, 0, 2), pillar: Uint8Array.of(0, 3) });

export function job(serial: number): Job {
  const calls = [{ fun: 'test.ping', args: [], kwargs: new Map<string, Value>() }];
  return { jid: jid(serial), calls, target: '*', targetType: 'glob', user: 'ops', origin: 'master' };
}
