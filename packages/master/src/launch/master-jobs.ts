import {
  describeError,
  dict,
  mergeInto,
  Redactor,
  saltCallsOf,
  Secrets,
  type Call,
  type Dict,
  type Ending,
  type FunctionReturn,
} from '@brine/core';
import { returnOf, type DeclaredFunction, type Registry } from '@brine/functions';
import { THE_MASTER, type Job } from '@brine/store';
import type { Initiator, MasterParts, RunnerContext, RunnerExtras } from '../runners/context';
import { withoutPasswords } from '../runners/git';

const TAG_PREFIXES = { runner: 'salt/run', wheel: 'salt/wheel' };

interface Order {
  readonly kind: keyof typeof TAG_PREFIXES;
  readonly registry: Registry<DeclaredFunction<RunnerContext>>;
  readonly call: Call;
  readonly initiator: Initiator;
  readonly extras: RunnerExtras;
}

/** Runs runners and wheel functions as jobs whose one part is the master's own. */
export class MasterJobs {
  constructor(private readonly parts: MasterParts) {}

  /** Whatever the function does is its return. This throws only when the job cannot be stored, and so is not run. */
  async perform(order: Order): Promise<FunctionReturn & { jid?: string }> {
    const { kind, registry, call, initiator, extras } = order;
    const invoke = (own: Partial<RunnerContext>) => {
      const context = { ...this.parts, gather: merged, ...extras, initiator, ...own };
      return returnOf(() => registry.get(call.fun).invoke(call, context));
    };
    // Nobody sees the return of what starts by itself, unless it is stored.
    if (initiator.startedBy === undefined && (registry.find(call.fun) ?? { onlyLooks: true }).onlyLooks)
      return invoke({});

    const calls = this.parts.jobSecrets.ofOwn(
      [{ ...withoutPasswords(call), fun: `${kind}.${call.fun}` }],
      extras.secrets,
    );
    const job = await this.parts.jobs.registerOwn({ calls, ...initiator });
    const { jid, snapshot } = job;
    extras.started?.(jid);
    this.parts.events.fire(`${TAG_PREFIXES[kind]}/${jid}/new`, () => describe(job), job.parentJid);
    let ending: Ending = { outcome: 'returned' };
    // A caller that hides secrets itself gets the real values. The store and the listeners never do.
    const secrets = new Secrets(extras.secrets);
    const takeSecrets = extras.takeSecrets && ((more: string[]) => secrets.add(more));
    const result = await invoke({ jid, snapshot, gather: merged, takeSecrets, cutShort: (how) => (ending = how) });
    extras.takeSecrets?.(secrets.list());
    const value = new Redactor(secrets).value(result.value);
    await this.#keep(jid, { ...ending, result: { ...result, value } });
    this.parts.events.fire(`${TAG_PREFIXES[kind]}/${jid}/ret`, () =>
      describe(job)
        .set('return', value)
        .set('success', result.retcode === 0),
    );
    return { ...result, jid };
  }

  async #keep(jid: string, ending: Ending): Promise<void> {
    try {
      await this.parts.store.updatePart(jid, { minion: THE_MASTER, ending });
    } catch (error) {
      this.parts.log.error(`cannot store the return of the job ${jid}: ${describeError(error)}`);
    }
  }
}

function describe({ jid, calls, user }: Job): Dict {
  const { fun, args } = saltCallsOf(calls);
  return dict({ fun, jid, user, fun_args: args });
}

async function merged(pieces: AsyncIterable<Dict>): Promise<Dict> {
  const whole = dict();
  for await (const piece of pieces) mergeInto(whole, piece);
  return whole;
}
