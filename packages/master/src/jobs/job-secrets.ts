import { markedSecrets } from '@brine/compiler';
import { Redactor, saltCallsOf, Secrets, secretsIn, type Call } from '@brine/core';
import type { Roster } from '../fleet/roster';
import type { Session } from '../fleet/session';

/** Keeps secrets out of what is stored and announced of a job. Its minions still get the real arguments. */
export class JobSecrets {
  constructor(
    private readonly roster: Roster,
    private readonly markedPaths: readonly string[],
  ) {}

  /** The calls and target to record for a job that is about to be sent to `minions`, and the secrets that they were told. */
  ofPublished(
    calls: readonly Call[],
    target: string,
    minions: readonly string[],
    given: readonly string[] = [],
  ): { calls: Call[]; target: string; told: string[] } {
    const marked = [...given, ...this.#markedIn(calls)];
    for (const id of minions) this.roster.daemonOf(id)?.tellSecrets(marked);
    const secrets = this.#held(calls, target, minions, marked);
    return { calls: new Redactor(secrets).calls(calls), target: secrets.hide(target), told: marked };
  }

  /** The calls to record for a `salt-call`. */
  ofRegistered(calls: readonly Call[], caller: Session): Call[] {
    const marked = this.#markedIn(calls);
    caller.tellSecrets(marked);
    return new Redactor(this.#held(calls, '', [caller.id], marked)).calls(calls);
  }

  /** What a runner's job must hide. It has no minions, so any minion's secrets count. */
  ofOwn(call: Call, given: readonly string[] = []): Secrets {
    return new Secrets([...given, ...this.#markedIn([call]), ...this.roster.secretsIn(saltCallsOf([call]).args)]);
  }

  /** `secret_pillar` also marks the values of a `pillar=` argument. */
  #markedIn(calls: readonly Call[]): string[] {
    return calls.flatMap(({ kwargs }) => markedSecrets(kwargs.get('pillar') ?? null, this.markedPaths));
  }

  /** Only those that the job holds as they are, since a search for every form of a fleet's secrets would be slow. */
  #held(calls: readonly Call[], target: string, minions: readonly string[], marked: string[]): Secrets {
    const known = new Set(minions.flatMap((id) => this.roster.secretsOf(id)));
    return new Secrets([...marked, ...secretsIn([saltCallsOf(calls).args, target], [...known])]);
  }
}
