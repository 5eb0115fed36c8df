import { Redactor, saltCallsOf, Secrets, secretsIn } from '@brine/core';
import type { Call, Dict, Ending, FunctionReturn, SentEvent } from '@brine/core';
import type { MineQuery } from '@brine/target';
import { hear, type Channel, type Route, type TargetText } from '@brine/transport';
import { fromOrchestrator, toOrchestrator, type EventWait, type StepJob } from './messages';

export interface StepReturns {
  /** Undefined if no minion matched. */
  readonly jid: string | undefined;
  /** One for each minion that the target names. */
  readonly endings: ReadonlyMap<string, Ending>;
}

const UNKNOWN_MINION: Ending = { outcome: 'not connected', reason: 'no minion with this id has an accepted key' };

/** The master, as an orchestration's steps see it. Secrets travel with what holds them, both ways. */
export class MasterClient {
  readonly secrets = new Secrets();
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
      const { jid, missing } = await this.channel.request(fromOrchestrator.job, {
        ticket,
        job,
        secrets: this.#secretsIn(job.call),
      });
      for (const id of missing) endings.set(id, UNKNOWN_MINION);
      return { jid, endings };
    } finally {
      this.#endings.delete(ticket);
    }
  }

  async call(kind: 'runner' | 'wheel', call: Call): Promise<{ jid?: string | undefined; result: FunctionReturn }> {
    const { secrets, ...job } = await this.channel.request(fromOrchestrator.masterJob, {
      kind,
      call,
      secrets: this.#secretsIn(call),
    });
    this.secrets.add(secrets);
    return job;
  }

  async readMine(query: MineQuery): Promise<Dict> {
    const { values, secrets } = await this.channel.request(fromOrchestrator.readMine, query);
    this.secrets.add(secrets);
    return values;
  }

  async sendEvent(event: SentEvent): Promise<void> {
    await this.channel.request(fromOrchestrator.event, new Redactor(this.secrets).event(event));
  }

  awaitEvents(wait: EventWait): Promise<string[]> {
    return this.channel.request(fromOrchestrator.awaitEvents, wait);
  }

  #secretsIn(call: Call): string[] {
    return secretsIn(saltCallsOf([call]).args, this.secrets.list());
  }
}
