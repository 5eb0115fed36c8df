import { BrineError, decode, dict, encode, UNKNOWN_MINION } from '@brine/core';
import { anything, flag, oneOf, optional, required, Returned, text } from '@brine/functions';
import { groupFleet, newsOf, type FleetGroup, type MinionNews } from '@brine/output';
import { impliedTargetType, TARGET_TYPES } from '@brine/target';
import { callOf } from '../launch/calls';
import type { Audience, JobOrder, Launcher } from '../launch/launcher';
import { batchSize, seconds } from '../orchestration/states/fleet-step';
import { defineRunner } from './context';

/** 1 is also the code of every error, which leaves the operator no wiser either. */
const RETCODES = { 'in sync': 0, unknown: 1, drifted: 2 };

type Status = keyof typeof RETCODES;

export const driftRunner = defineRunner({
  name: 'state.drift',
  summary: 'Dry-runs the highstate, and groups the minions that differ from the tree or could not be checked.',
  parameters: {
    tgt: required(text, 'The minions.'),
    tgt_type: optional(oneOf(...TARGET_TYPES), "The target's type."),
    saltenv: optional(text, 'The environment of the state files.'),
    pillarenv: optional(text, 'The environment of the pillar.'),
    exclude: optional(anything, 'What to leave out, as for state.apply.'),
    queue: optional(flag, "Wait for a minion's state run that is under way."),
    batch: optional(batchSize, 'How many minions run at once: a number, or a percentage of those that are connected.'),
    timeout: optional(seconds, 'Seconds that a minion has to take the job, or to come back in mid-job.'),
  },
  async run({ tgt, tgt_type, batch, timeout, exclude, ...named }, { launcher, initiator, jid: parentJid, signal }) {
    const { user, snapshot } = initiator;
    const audience = launcher.audienceOf({ expression: tgt, type: tgt_type ?? impliedTargetType(tgt) });
    if (audience.minions.length === 0) throw new BrineError(`no minion matches the target ${tgt}`);
    const { jid, news } = await gatherNews(launcher, audience, {
      calls: [callOf('state.highstate', [], dict({ ...named, exclude: exclude ?? undefined, test: true }))],
      ...{ user, snapshot, startedBy: 'state.drift', parentJid, timeoutSeconds: timeout, signal },
      batch: batch && { size: batch, waitSeconds: 0 },
    });
    const groups = groupFleet([...news, ...audience.missing.map((id) => newsOf(id, UNKNOWN_MINION))]);
    const having = (status: Status) =>
      groups.flatMap((group) => (statusOf(group) === status ? group.minions : [])).sort();
    const [inSync, drifted, unknown] = [having('in sync'), having('drifted'), having('unknown')];
    const status = drifted.length > 0 ? 'drifted' : unknown.length > 0 ? 'unknown' : 'in sync';
    const differing = decode(encode(groups.filter((group) => statusOf(group) !== 'in sync')));
    return new Returned(dict({ status, jid, in_sync: inSync, drifted, unknown, groups: differing }), RETCODES[status]);
  },
});

/** A pending change is drift, whatever else failed. Without one, only a whole and clean dry run says that there is none. */
function statusOf({ outcome, states }: FleetGroup): Status {
  if (states.some((state) => state.outcome === 'pending')) return 'drifted';
  return outcome === 'unchanged' ? 'in sync' : 'unknown';
}

/** Keeps of each return only what is news, so that the master never holds a fleet's whole dry run. */
function gatherNews(
  launcher: Launcher,
  audience: Audience,
  order: JobOrder,
): Promise<{ jid: string; news: MinionNews[] }> {
  return new Promise((resolve, reject) => {
    const news: MinionNews[] = [];
    let jid = '';
    launcher
      .dispatch(audience, order, {
        started: (id) => (jid = id),
        progress: () => undefined,
        ended: (minion, ending) =>
          news.push(newsOf(minion, ending)) === audience.minions.length && resolve({ jid, news }),
      })
      .catch(reject);
  });
}
