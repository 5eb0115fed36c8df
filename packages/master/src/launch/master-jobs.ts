import { describeError, dict, encode, mergeInto, Redactor, saltCallsOf } from '@brine/core';
import type { Call, Dict, Ending, FunctionReturn, Secrets, Value } from '@brine/core';
import { returnOf, type DeclaredFunction, type Registry } from '@brine/functions';
import { StoreAwayError, THE_MASTER, type Job } from '@brine/store';
import { MIB } from '@brine/transport';
import type { EventSubject } from '../events';
import type { Initiator, MasterParts, RunnerContext, RunnerExtras, UserScope } from '../runners/context';
import { withoutPasswords } from '../runners/git';
import { onceStoreIsBack } from '../store-patience';

const TAG_PREFIXES = { runner: 'salt/run', wheel: 'salt/wheel' };
/** The answer to a query can be of any size, and the master does not hold a larger one for the sake of its event. */
const MOST_ANNOUNCED_BYTES = MIB;

interface Order {
  readonly kind: keyof typeof TAG_PREFIXES;
  readonly registry: Registry<DeclaredFunction<RunnerContext>>;
  readonly call: Call;
  readonly initiator: Initiator;
  readonly extras: RunnerExtras;
}

/** Runs runners and wheel functions as jobs whose one part is the master's own. */
export class MasterJobs {
  constructor(
    private readonly parts: MasterParts,
    private readonly user?: UserScope,
  ) {}

  /** Whatever the function does is its return. This throws only when the job cannot be stored, and so is not run. */
  perform(given: Order): Promise<FunctionReturn & { jid?: string }> {
    const order = { ...given, call: withoutPasswords(given.call) };
    const { registry, call, initiator, extras } = order;
    // Nobody sees the return of what starts by itself, unless it is stored.
    const isAwaited = initiator.startedBy === undefined && extras.operator !== 'has left';
    const acts = !(registry.find(call.fun) ?? { onlyLooks: true }).onlyLooks;
    if (acts || !isAwaited) return this.#performAsJob(order);
    // An open console asks every few seconds, which would drown the events that people and reactors listen for.
    return extras.operator && !call.fun.startsWith('console.') ? this.#answerOperator(order) : this.#invoke(order, {});
  }

  async #performAsJob(order: Order): Promise<FunctionReturn & { jid: string }> {
    const { kind, call, initiator, extras } = order;
    const { jobs, jobSecrets, events } = this.parts;
    const secrets = jobSecrets.ofOwn(call, extras.secrets);
    const job = await jobs.registerOwn({ calls: recordedCalls(order, secrets), ...initiator });
    const { jid, snapshot } = job;
    extras.started?.(jid);
    const subject = subjectOf(initiator);
    events.fire(`${TAG_PREFIXES[kind]}/${jid}/new`, () => describe(job), job.parentJid, subject);
    let ending: Ending = { outcome: 'returned' };
    const result = await this.#invoke(order, {
      jid,
      snapshot,
      gather: merged,
      secrets: secrets.list(),
      takeSecrets: extras.takeSecrets && ((more) => secrets.add(more)),
      cutShort: (how) => (ending = how),
    });
    const value = this.#redacted(result.value, secrets);
    await this.#keep(jid, { ...ending, result: { ...result, value } });
    events.fire(
      `${TAG_PREFIXES[kind]}/${jid}/ret`,
      () => describeReturn(job, { ...result, value }),
      undefined,
      subject,
    );
    // A caller that hides secrets itself gets the real values. Nobody else does.
    extras.takeSecrets?.(secrets.list());
    return extras.takeSecrets ? { ...result, jid } : { ...result, value, jid };
  }

  /** An operator's query fires a job's events, and is not stored. */
  async #answerOperator(order: Order): Promise<FunctionReturn & { jid: string }> {
    const { kind, call, initiator, extras } = order;
    const { jobs, jobSecrets, events } = this.parts;
    const jid = jobs.newJid();
    const job = () => ({ jid, calls: recordedCalls(order, jobSecrets.ofOwn(call)), ...initiator });
    events.fire(`${TAG_PREFIXES[kind]}/${jid}/new`, () => describe(job()), undefined, subjectOf(initiator));

    const seen: Dict[] = [];
    let room = MOST_ANNOUNCED_BYTES;
    const fits = (value: Value): boolean => room >= 0 && (room -= encode(value).length) >= 0;
    async function* noting(pieces: AsyncIterable<Dict>): AsyncGenerator<Dict> {
      for await (const piece of pieces) {
        if (fits(piece)) seen.push(piece);
        yield piece;
      }
    }
    const { gather = merged } = extras;
    const result = await this.#invoke(order, { gather: (pieces) => gather(noting(pieces)) });
    events.fire(
      `${TAG_PREFIXES[kind]}/${jid}/ret`,
      () => {
        const whole =
          seen.length === 0 || result.isError
            ? result.value
            : seen.reduce((all, piece) => mergeInto(all, piece), dict());
        const value = fits(result.value) ? whole : dict({ _trimmed: `it is over ${MOST_ANNOUNCED_BYTES / MIB} MB` });
        return describeReturn(job(), { ...result, value: this.#redacted(value, jobSecrets.ofOwn(call)) });
      },
      undefined,
      subjectOf(initiator),
    );
    return { ...result, jid };
  }

  #invoke({ registry, call, initiator, extras }: Order, own: Partial<RunnerContext>): Promise<FunctionReturn> {
    const { view, permit } = this.user ?? {};
    const context = { ...this.parts, ...view, permit, gather: merged, ...extras, initiator, ...own };
    return returnOf(async () => {
      try {
        return await registry.get(call.fun).invoke(call, context);
      } catch (error) {
        extras.failed?.(error);
        throw error;
      }
    });
  }

  /** Adds to `secrets` those of the fleet that the value holds. */
  #redacted(value: Value, secrets: Secrets): Value {
    secrets.add(this.parts.roster.secretsIn(value));
    return new Redactor(secrets).value(value);
  }

  async #keep(jid: string, ending: Ending): Promise<void> {
    const { store, log } = this.parts;
    const write = () => store.updatePart(jid, { minion: THE_MASTER, ending });
    const complain = (error: unknown) =>
      log.error(`cannot store the return of the job ${jid}: ${describeError(error)}`);
    await write().catch((error: unknown) => {
      // Its caller need not wait for the database.
      if (error instanceof StoreAwayError) onceStoreIsBack(write).catch(complain);
      else complain(error);
    });
  }
}

function recordedCalls({ kind, call }: Order, secrets: Secrets): Call[] {
  return new Redactor(secrets).calls([{ ...call, fun: `${kind}.${call.fun}` }]);
}

function subjectOf({ user, notes }: Initiator): EventSubject {
  return { kind: 'job', job: { calls: [], user, notes }, minions: [] };
}

type Described = Pick<Job, 'jid' | 'calls' | 'user' | 'notes'>;

function describe({ jid, calls, user, notes }: Described): Dict {
  const { fun, args } = saltCallsOf(calls);
  return new Map([...dict({ fun, jid, user, fun_args: args }), ...(notes ?? [])]);
}

function describeReturn(job: Described, { value, retcode }: FunctionReturn): Dict {
  return describe(job)
    .set('return', value)
    .set('success', retcode === 0);
}

async function merged(pieces: AsyncIterable<Dict>): Promise<Dict> {
  const whole = dict();
  for await (const piece of pieces) mergeInto(whole, piece);
  return whole;
}
