import { masterId } from '@brine/config';
import { compileGlob, isDict, isList, Redactor, Secrets, str, unlessAborted, type Dict } from '@brine/core';
import { answer, type Channel, type Route } from '@brine/transport';
import { stamped } from '../fleet/minion-events';
import type { Initiator, RunnerContext } from '../runners/context';
import { FETCHING_RUNNERS } from '../runners/git';
import { fromOrchestrator, toOrchestrator, type Assignment, type EventWait, type StepJob } from './messages';

const LONGEST_TIMER_MS = 2 ** 31 - 1;
const LONGEST_LABEL = 200;

type Context = RunnerContext & { readonly signal: AbortSignal };

/** What an orchestration's steps may ask of the master. Once `signal` is aborted, none of it starts anything. */
export function stepRoutes({ jid, masterOpts, snapshot }: Assignment, child: Channel, context: Context): Route<null>[] {
  const { launcher, sources, signal, environment, monitor, nesting = 0 } = context;
  const id = masterId(masterOpts);
  let initiator = { user: context.initiator.user, startedBy: `the orchestration ${jid}`, parentJid: jid, snapshot };
  return [
    answer(fromOrchestrator.match, async (target) => {
      await context.cluster.catchUp();
      return [...launcher.audienceOf(target).minions];
    }),
    answer(fromOrchestrator.job, ({ ticket, job, secrets }) =>
      runJob({ ticket, job, child, initiator }, { ...context, secrets }),
    ),
    answer(fromOrchestrator.masterJob, async ({ kind, call, secrets }) => {
      signal.throwIfAborted();
      const given = new Secrets();
      const takeSecrets = (more: string[]): void => given.add(more);
      const extras = { signal, environment, monitor, secrets, takeSecrets, nesting: nesting + 1 };
      const { jid, ...result } = await launcher[kind](call, initiator, extras);
      if (FETCHING_RUNNERS.includes(call.fun)) {
        initiator = { ...initiator, snapshot: sources.newest };
        sources.git?.pins.hold(initiator.snapshot, signal);
      }
      return { jid, result, secrets: given.list() };
    }),
    answer(fromOrchestrator.readMine, (query) => context.mine.readPublic(query)),
    answer(fromOrchestrator.event, (event) => {
      const secrets = new Secrets(context.roster.secretsIn([event.tag, event.data, event.preload ?? null]));
      const shown = new Redactor(secrets).event(event);
      context.events.fire(shown.tag, () => stamped(shown, id), jid);
      return null;
    }),
    answer(fromOrchestrator.awaitEvents, (wait) => awaitEvents(wait, context)),
  ];
}

async function runJob(
  { ticket, job, child, initiator }: { ticket: number; job: StepJob; child: Channel; initiator: Initiator },
  { launcher, cluster, signal, monitor, secrets }: Context,
): Promise<{ jid?: string; missing: string[] }> {
  const { step, target, call, subset, ...rules } = job;
  await cluster.catchUp();
  signal.throwIfAborted();
  const audience = launcher.audienceOf(target, subset);
  const missing = [...audience.missing];
  const total = audience.minions.length;
  if (total === 0) return { missing };

  const label = step.slice(0, LONGEST_LABEL);
  const count = { done: 0, failed: 0 };
  let jid = '';
  monitor?.update({ minion: label, total, ...count, last: '' });
  await new Promise<void>((resolve, reject) => {
    const order = { ...initiator, ...rules, calls: [call], signal, secrets };
    const dispatched = launcher.dispatch(audience, order, {
      started: (id) => (jid = id),
      progress: (own) => monitor?.update({ ...own, minion: `${label} > ${own.minion}` }),
      ended(minion, ending) {
        child.notify(toOrchestrator.ended, { ticket, minion, ending });
        if (ending.result?.retcode !== 0) count.failed++;
        if (++count.done === total) resolve();
        monitor?.finish(`${label} > ${minion}`);
        monitor?.update({ minion: label, total, ...count, last: minion });
      },
    });
    dispatched.catch(reject);
  }).finally(() => monitor?.finish(label));
  return { jid, missing };
}

async function awaitEvents(
  { tagGlob, key, ids, timeoutSeconds }: EventWait,
  { events, signal }: Context,
): Promise<string[]> {
  const isWanted = compileGlob(tagGlob);
  const awaited = new Set(ids);
  const seen: string[] = [];
  let finish = (): void => undefined;
  const finished = new Promise<void>((resolve) => (finish = resolve));
  const timer = setTimeout(finish, Math.min(timeoutSeconds * 1000, LONGEST_TIMER_MS));
  const stopListening = events.listen((tag, read) => {
    if (!isWanted(tag)) return;
    seen.push(...idsIn(read(), key).filter((id) => awaited.delete(id)));
    if (awaited.size === 0) finish();
  });
  try {
    await unlessAborted(signal, finished);
    return seen;
  } finally {
    clearTimeout(timer);
    stopListening();
  }
}

/** What a minion sends with `event.send` stands under `data`. */
function idsIn(event: Dict, key: string): string[] {
  const inner = event.get('data') ?? null;
  const found = event.get(key) ?? (isDict(inner) ? inner.get(key) : null) ?? [];
  return isList(found) ? found.map(str) : [str(found)];
}
