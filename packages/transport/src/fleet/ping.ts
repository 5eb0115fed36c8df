import { unlessAborted, type Logger } from '@brine/core';
import { resolveHost } from './address';
import { fetchMasterKey } from './key-port';
import type { Master } from './master-list';

const PATIENCE_MS = 10_000;

interface PingOptions {
  /** Without one, any master will do. */
  readonly pinnedKey: string | undefined;
  readonly ipv6: boolean;
  readonly log: Logger;
}

/** Whether a master answers there. The minion's own link is left as it is. */
export async function pingMaster(master: Master, { pinnedKey, ipv6, log }: PingOptions): Promise<boolean> {
  const { greetMaster } = await import('./dial');
  const signal = AbortSignal.timeout(PATIENCE_MS);
  try {
    const host = await unlessAborted(signal, resolveHost(master.host, ipv6));
    const masterKey = pinnedKey ?? (await fetchMasterKey({ host, port: master.keyPort }, signal));
    await greetMaster({ address: { host, port: master.port }, masterKey, log, signal });
    return true;
  } catch {
    return false;
  }
}
