import type { MasterSettings } from '@brine/config';
import { BrineError, jidAt, jidSchema, str, type Call, type Ending } from '@brine/core';
import { flag } from '@brine/functions';
import type { Job, Store } from '@brine/store';

const RUNS_STATES = /^state\.(apply|test|highstate|sls|sls_id|top|high|single)$/;

/** Finds the plans that dry runs left. Each is part of a minion's stored return, and only that minion can read it. */
export class Plans {
  constructor(
    private readonly store: Store,
    private readonly settings: Pick<MasterSettings, 'keep_jobs_seconds'>,
  ) {}

  /** Throws when no minion could apply a call's `plan=`, so that the operator hears it once and no job starts. */
  async assertUsable(calls: readonly Call[], minions: readonly string[]): Promise<void> {
    for (const { fun, kwargs } of calls) {
      const given = kwargs.get('plan');
      if (given === undefined || !RUNS_STATES.test(fun)) continue;
      const objection = await this.#objectionTo(fun, str(given), minions);
      if (objection !== undefined) throw new BrineError(`the plan was refused, and no job was sent: ${objection}`);
    }
  }

  /** Throws the reason if there is none. A minion learns nothing here of a job that it had no part in. */
  async sealedFor(minion: string, jid: string): Promise<Uint8Array> {
    const [job, part] = [await this.store.job(jid), await this.store.part({ jid, minion })];
    if (!job) throw new BrineError(await this.#describeMissing(jid));
    if (!part) throw new BrineError(`this minion was not in the job ${jid}`);
    const plan = part.ending?.outcome === 'returned' ? part.ending.result?.plan : undefined;
    if (plan) return plan;
    throw new BrineError(objectionToJob(job) ?? describePlanless(job, part.ending));
  }

  async #objectionTo(fun: string, jid: string, minions: readonly string[]): Promise<string | undefined> {
    const isJid = jidSchema.safeParse(jid).success;
    // A minion from before plans would take it for an argument of the state, and run that.
    if (fun === 'state.single') return isJid ? 'state.single cannot apply one, but state.apply can' : undefined;
    if (!isJid) return `'${jid}' is not the id of a job`;
    const job = await this.store.job(jid);
    if (!job) return this.#describeMissing(jid);
    const objection = objectionToJob(job);
    if (objection !== undefined || asksForDryRun(job)) return objection;
    // The setting `test` makes a dry run of a call that does not ask for one.
    for (const minion of minions) if ((await this.store.part({ jid, minion }))?.ending?.result?.plan) return undefined;
    return `the job ${jid} was not a dry run`;
  }

  async #describeMissing(jid: string): Promise<string> {
    const seconds = this.settings.keep_jobs_seconds;
    const [oldest] = await this.store.jobs({ oldestFirst: true, limit: 1 });
    const isExpired = seconds > 0 && jid < jidAt(Math.max(Date.now() - seconds * 1000, 0));
    return isExpired || (oldest && jid < oldest.jid)
      ? `the job ${jid} has been pruned, if there was one: the master keeps none that old`
      : `there is no job ${jid}`;
  }
}

/** The dry run whose plan a call applies. To `state.single`, `plan=` is an argument of the state. */
export function planOf({ fun, kwargs }: Call): string | undefined {
  const given = kwargs.get('plan');
  return given !== undefined && RUNS_STATES.test(fun) && fun !== 'state.single' ? str(given) : undefined;
}

/** The call that does what a dry run predicted. */
export function realRunOf({ fun, args, kwargs }: Call): Call {
  const withoutTest = new Map([...kwargs].filter(([name]) => name !== 'test'));
  return { fun: fun === 'state.test' ? 'state.apply' : fun, args, kwargs: withoutTest };
}

function objectionToJob({ jid, calls }: Job): string | undefined {
  const names = calls.map(({ fun }) => fun).join(',');
  if (calls.length > 1) return `the job ${jid} ran several functions, and only a dry run on its own leaves a plan`;
  if (/^runner\.state\.(orch|sls)/.test(names))
    return `the job ${jid} was an orchestration, which leaves no plan, though a dry run of each of its salt.state steps does`;
  return RUNS_STATES.test(names) ? undefined : `the job ${jid} was not a dry run of states, but ${names}`;
}

export function asksForDryRun({ calls: [call] }: Job): boolean {
  return call?.fun === 'state.test' || flag.read(call?.kwargs.get('test') ?? false) === true;
}

function describePlanless(job: Job, ending: Ending | undefined): string {
  const { jid } = job;
  if (!ending) return `the job ${jid} is still running on this minion`;
  if (ending.outcome !== 'returned') return `this minion did not finish the job ${jid} (${ending.outcome})`;
  if (!asksForDryRun(job)) return `the job ${jid} was not a dry run on this minion, or failed`;
  if (ending.result?.retcode !== 0) return `the dry run ${jid} failed on this minion, and left no plan`;
  return `the dry run ${jid} left no plan for this minion; its log may say why, unless it was from before plans`;
}
