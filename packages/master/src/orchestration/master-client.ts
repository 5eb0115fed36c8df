import type { Call, Ending, FunctionReturn } from '@brine/core';
import { hear, type Channel, type Route, type TargetText } from '@brine/transport';
import { fromOrchestrator, toOrchestrator, type EventWait, type StepJob } from './messages';

export interface StepReturns {
  /** Undefined if no minion matched. */
  readonly jid: string | undefined;
  /** One for each minion that the target names. */
  readonly endings: ReadonlyMap<string, Ending>;
}

/** The master, as an orchestration's steps see it. */
export interface Master {
  match(target: TargetText): Promise<string[]>;
  runJob(job: StepJob): Promise<StepReturns>;
  call(kind: 'runner' | 'wheel', call: Call): Promise<{ jid?: string | undefined; result: FunctionReturn }>;
  awaitEvents(wait: EventWait): Promise<string[]>;
}

const UNKNOWN_MINION: Ending = { outcome: 'not connected', reason: 'no minion with this id has an accepted key' };

export class MasterClient implements Master {
  readonly #endings = new Map<number, Map<string, Ending>>();
  #lastTicket = 0;

  /** Must be served on the channel. */
  readonly endingsRoute: Route<null> = hear(toOrchestrator.ended, ({ ticket, minion, ending }) =>
    this.#endings.get(ticket)?.set(minion, ending),
  );

  constructor(private readonly channel: Channel) {}

  match(target: TargetText): Promise<string[]> {
    return this.channel.request(fromOrchestrator.match, target);
  }

  async runJob(job: StepJob): Promise<StepReturns> {
    const [ticket, endings] = [++this.#lastTicket, new Map<string, Ending>()];
    this.#endings.set(ticket, endings);
    try {
      const { jid, missing } = await this.channel.request(fromOrchestrator.job, { ticket, job });
      for (const id of missing) endings.set(id, UNKNOWN_MINION);
      return { jid, endings };
    } finally {
      this.#endings.delete(ticket);
    }
  }

  call(kind: 'runner' | 'wheel', call: Call): ReturnType<Master['call']> {
    return this.channel.request(fromOrchestrator.masterJob, { kind, call });
  }

  awaitEvents(wait: EventWait): Promise<string[]> {
    return this.channel.request(fromOrchestrator.awaitEvents, wait);
  }
}
