import { BrineError, describeError, dict, type Call, type Dict, type Ending, type FunctionReturn } from '@brine/core';
import { Registry } from '@brine/functions';
import { parseTarget } from '@brine/target';
import type { Progress, Selection, TargetText } from '@brine/transport';
import { subsetOf } from '../batch/subset';
import type { Dispatch } from '../jobs/job-board';
import { runnerFunctions } from '../runners';
import type { Initiator, MasterParts, RunnerExtras, UserScope } from '../runners/context';
import { MasterJobs } from './master-jobs';

/** A parsed target and the minions that it matched. */
export type Audience = Pick<Dispatch, 'target' | 'minions' | 'missing'> & { readonly text: TargetText };

export interface JobOrder extends Initiator, Pick<Dispatch, 'batch' | 'signal'>, Pick<RunnerExtras, 'secrets'> {
  readonly calls: readonly Call[];
  /** How long a minion may take to accept the job, or to come back. The default is the `timeout` setting. */
  readonly timeoutSeconds?: number | undefined;
  readonly whenOnlineSeconds?: number | undefined;
}

export interface StartedJob {
  readonly jid: string;
  /** Resolves when every minion has an outcome. */
  readonly endings: Promise<Map<string, Ending>>;
}

/** The one way in which work starts on the master, whoever asks: an operator, the reactor, a schedule or a runner. */
export class Launcher {
  readonly #runners = new Registry(runnerFunctions);
  readonly parts: MasterParts;
  readonly #own: MasterJobs;

  /** With a `user`, it starts only what they may, and so do the runners that it calls. */
  constructor(
    parts: Omit<MasterParts, 'launcher'>,
    readonly user?: UserScope,
  ) {
    this.parts = { ...parts, launcher: this };
    this.#own = new MasterJobs(this.parts, user);
  }

  /** Throws when the target cannot be parsed. `subset` keeps that many of the minions, at random. */
  audienceOf(text: TargetText, subset?: number): Audience {
    const { roster, settings } = this.parts;
    const target = parseTarget(text.expression, { nodegroups: settings.nodegroups, ...text });
    this.user?.assertMayTarget(target);
    const { minions, missing } = roster.select(target);
    const isConnected = (id: string): boolean => roster.isConnected(id);
    return { text, target, missing, minions: subset === undefined ? minions : subsetOf(minions, subset, isConnected) };
  }

  /** As `audienceOf`, for a client: a target that cannot be parsed is an answer. */
  select(text: TargetText, subset?: number): { selection: Selection; audience?: Audience } {
    try {
      const audience = this.audienceOf(text, subset);
      return {
        selection: { kind: 'selected', minions: [...audience.minions], missing: [...audience.missing] },
        audience,
      };
    } catch (error) {
      return { selection: { kind: 'bad-target', message: describeError(error) } };
    }
  }

  /** Resolves once the job is stored and offered. The watcher then hears one ending for each minion. */
  async dispatch(
    { text, target, minions, missing }: Audience,
    order: JobOrder,
    watcher: Dispatch['watcher'],
  ): Promise<void> {
    const { jobs, jobSecrets, settings, cluster } = this.parts;
    const {
      calls,
      user,
      startedBy,
      parentJid,
      timeoutSeconds = settings.timeout,
      whenOnlineSeconds,
      batch,
      signal,
    } = order;
    if (batch && whenOnlineSeconds !== undefined) throw new BrineError('a batch cannot wait for minions that are away');
    if (minions.length === 0) throw new BrineError(`no minion matches the target ${text.expression}`);
    if (this.user) await this.user.assertMayRun(calls, minions);
    if (calls.some(({ kwargs }) => kwargs.has('plan'))) await this.parts.plans.assertUsable(calls, minions);
    const waitsUntil =
      whenOnlineSeconds === undefined ? undefined : Math.round(cluster.now() + whenOnlineSeconds * 1000);
    const recorded = jobSecrets.ofPublished(calls, text.expression, minions, order.secrets);
    const job = {
      calls: recorded.calls,
      target: recorded.target,
      user,
      startedBy,
      parentJid,
      snapshot: order.snapshot,
      ...(this.user && { notes: loginNote(this.user) }),
      targetType: text.type,
      waitsUntil,
    };
    await jobs.dispatch({
      target,
      minions,
      missing,
      job,
      calls,
      patienceMs: timeoutSeconds * 1000,
      watcher,
      batch,
      signal,
      secrets: recorded.told,
    });
  }

  /** As `dispatch`, for a caller that wants the endings together. */
  async start(audience: Audience, order: JobOrder, onProgress?: (progress: Progress) => void): Promise<StartedJob> {
    const heard = new Map<string, Ending>();
    let [jid, finish] = ['', (): void => undefined];
    const endings = new Promise<Map<string, Ending>>((resolve) => (finish = () => resolve(heard)));
    await this.dispatch(audience, order, {
      started: (id) => (jid = id),
      progress: (progress) => onProgress?.(progress),
      ended: (minion, ending) => heard.set(minion, ending).size === audience.minions.length && finish(),
    });
    return { jid, endings };
  }

  /** Throws if there is no such runner. */
  assertRunner(fun: string): void {
    this.#runners.get(fun);
  }

  /** Whether a runner does more than answer a question. */
  isActing(runner: string): boolean {
    return !this.#runners.get(runner).onlyLooks;
  }

  /** Calls a function of `salt-run`. It is stored as a job, unless it is a query that an operator asked for. */
  async runner(
    call: Call,
    initiator: Initiator,
    extras: RunnerExtras = {},
  ): Promise<FunctionReturn & { jid?: string }> {
    await this.parts.cluster.catchUp();
    return this.#own.perform({
      kind: 'runner',
      registry: this.#runners,
      call,
      initiator: this.#admitted('runner', call, initiator),
      extras,
    });
  }

  /** Gives the id of a runner's job as soon as it is stored. */
  startRunner(call: Call, initiator: Initiator, extras: RunnerExtras = {}): Promise<string> {
    return new Promise((started, reject) => {
      this.assertRunner(call.fun);
      this.runner(call, initiator, { ...extras, operator: 'has left', started }).catch(reject);
    });
  }

  /** Calls a function that manages the master itself, such as `key.accept`. */
  async wheel(call: Call, initiator: Initiator, extras: RunnerExtras = {}): Promise<FunctionReturn & { jid?: string }> {
    const { wheelFunctions } = await import('../wheel/key');
    return this.#own.perform({
      kind: 'wheel',
      registry: new Registry(wheelFunctions),
      call,
      initiator: this.#admitted('wheel', call, initiator),
      extras,
    });
  }

  #admitted(kind: 'runner' | 'wheel', call: Call, initiator: Initiator): Initiator {
    if (!this.user) return initiator;
    const runner = kind === 'runner' ? this.#runners.find(call.fun) : undefined;
    this.user.assertMayCall(kind, call, runner !== undefined && !runner.onlyLooks);
    return { ...initiator, notes: loginNote(this.user) };
  }
}

/** A user's job says which login they came through. */
function loginNote({ permit }: UserScope): Dict {
  return dict({ eauth: permit.identity.eauth });
}
