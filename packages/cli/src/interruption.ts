import { fromOperator, type Channel } from '@brine/transport';
import { complain } from './command';
import type { Printer } from './printer';

/** The reason with which the connection is lost when the operator leaves. */
export const INTERRUPTED = 'interrupted';

export function leaveOnInterrupt(master: Channel): void {
  process.once('SIGINT', () => master.lose(INTERRUPTED));
}

/** The first Ctrl-C stops a roll-out, and says so once the master has. The second leaves. */
export function stopOnInterrupt(master: Channel, printer: Printer): { readonly hasHappened: boolean } {
  const interruption = { hasHappened: false };
  process.once('SIGINT', () => {
    interruption.hasHappened = true;
    leaveOnInterrupt(master);
    master.request(fromOperator.stop, null).then(
      () => {
        printer.progress?.clear();
        complain(
          '\nStopped: no further minion will start. Waiting for those that have; Ctrl-C again leaves them to it.',
        );
      },
      () => undefined,
    );
  });
  return interruption;
}
