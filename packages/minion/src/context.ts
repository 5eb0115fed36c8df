import { deepCopy, type FunctionReturn, type StateResult } from '@brine/core';
import { callerOf, functionsOf, type DeclaredFunction, type DeclaredStateFunction } from '@brine/functions';
import type { RunContext } from '@brine/engine';
import type { Registry } from '@brine/functions';
import { renderSettingsFrom, type Renderer, type Templates } from '@brine/render';
import type { Minion } from './minion';
import type { RunningJobs } from './running-jobs';

/** All that a minion can run. It outlives jobs, so that templates are parsed once. */
export interface Toolbox {
  readonly functions: Registry<DeclaredFunction<MinionContext>>;
  readonly states: Registry<DeclaredStateFunction>;
  readonly renderer: Renderer;
  readonly runningJobs: RunningJobs;
  /** Why some of the site's own modules and states cannot be used. */
  readonly siteFaults: readonly string[];
  /** The toolbox for a run that learns its environment only once it has begun. */
  readonly inEnvironment: (saltenv: string | undefined, job: Job) => Promise<Toolbox>;
}

export interface Job {
  readonly jid: string;
  readonly signal: AbortSignal;
  /** Takes the results of a state run as they come, with the number of states in its catalog. */
  readonly onResults: (results: StateResult[], total: number) => void;
  /** Takes a return with its secrets, which is for whoever started the job, and must not be kept. */
  readonly onReveal?: (result: FunctionReturn) => void;
  /** Set for a `salt-call`. */
  readonly isOnHost?: boolean;
}

/** What the minion's own functions, such as `state.apply`, are handed beyond what any host function is. */
export interface MinionContext extends RunContext {
  readonly minion: Minion;
  readonly toolbox: Toolbox;
  readonly job: Job;
  /** Whether the call comes from within a state run, which already holds the host's lock. */
  readonly isInStateRun: boolean;
  /** Set until a plan is known to hold. Templates see a real run, but a run that one starts is dry. */
  readonly isCheckingPlan?: true;
}

export const defineMinionFunction = functionsOf<MinionContext>();
export const defineMinionQuery = functionsOf<MinionContext>({ onlyLooks: true });

type ContextFields = Omit<MinionContext, 'functions' | 'mine' | 'templates'>;

/** A job works on its own copies of grains and pillar, since templates change them in place. */
export function contextForJob(minion: Minion, toolbox: Toolbox, job: Job): MinionContext {
  const { id, opts } = minion.facts;
  const { sendEvent } = minion.upstream;
  return completeContext({
    ...{ id, grains: minion.grainsForJob(), pillar: deepCopy(minion.pillar), opts: deepCopy(opts) },
    ...{ minion, toolbox, job, signal: job.signal, log: minion.log },
    saltenv: minion.settings.saltenv ?? 'base',
    files: minion.upstream.files(job.signal, job.jid),
    cacheDir: minion.settings.cachedir,
    origin: 'operator',
    sendEvent: sendEvent && ((event) => sendEvent({ ...event, jid: job.jid }, job.signal)),
    jobVariables: new Map(),
    isInStateRun: false,
  });
}

/** A context whose functions and templates see `fields`. Pass a changed copy of a context to derive another. */
export function completeContext(given: ContextFields): MinionContext {
  const mine: MinionContext['mine'] = (query) => given.minion.upstream.mine.read(query, given, given.signal);
  const fields = { ...given, mine };
  const { functions, renderer } = fields.toolbox;
  const templates: Templates = renderer.within({
    ...fields,
    settings: renderSettingsFrom(fields.opts),
    functions: callerOf(functions, () => forTemplates),
  });
  const forTemplates: MinionContext = {
    ...fields,
    templates,
    origin: 'template',
    functions: callerOf(functions, () => forTemplates),
  };
  const context: MinionContext = { ...fields, templates, functions: callerOf(functions, () => context) };
  return context;
}
