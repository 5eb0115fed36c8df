import { answer, hear, type Channel, type Route } from '@brine/transport';
import type { FileServer } from '../fleet/file-server';
import { toPeer } from './messages';

/** Serves the files of a `salt-cp` that runs on another master, which in turn asks the command for each chunk. */
export function loanRoutes(files: FileServer): Route<Channel>[] {
  const enders = new Map<string, () => void>();
  return [
    hear(toPeer.loan, ({ saltenv, manifest }, peer) => {
      if (!manifest) return enders.get(saltenv)?.();
      const returned = new Promise<void>((resolve) => enders.set(saltenv, resolve));
      const ended = peer.whileOpen(returned).finally(() => enders.delete(saltenv));
      const chunk = (path: string, offset: number) => peer.request(toPeer.lentChunk, { saltenv, path, offset });
      files.lend({ manifest, chunk, ended }, saltenv);
    }),
    answer(toPeer.lentChunk, ({ saltenv, path, offset }) => files.chunk(saltenv, path, offset)),
  ];
}
