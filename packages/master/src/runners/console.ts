import { decode, encode, type Value } from '@brine/core';
import { integer, optional, required, text } from '@brine/functions';
import { defineQueryRunner } from './context';

const jid = required(text, "The job's id.");

async function answer(ask: (views: typeof import('../console')) => unknown): Promise<Value> {
  return decode(encode(await ask(await import('../console'))));
}

/** What the web console's views are made of. No minion is asked, and the shapes may change with the console. */
export const consoleRunners = [
  defineQueryRunner({
    name: 'console.fleet',
    summary: 'Each accepted minion, whether it is connected, and a few of its grains.',
    parameters: {},
    run: (_, context) => answer((views) => views.fleet(context)),
  }),
  defineQueryRunner({
    name: 'console.matches',
    summary: 'The minions that a target matches.',
    parameters: { tgt: required(text, 'A glob, or a compound target.') },
    run: ({ tgt }, context) => answer((views) => views.matches(tgt, context)),
  }),
  defineQueryRunner({
    name: 'console.minion',
    summary: 'Whether a minion is connected, and its grains as text.',
    parameters: { minion: required(text, 'Its id.') },
    run: ({ minion }, context) => answer((views) => views.minion(minion, context)),
  }),
  defineQueryRunner({
    name: 'console.highstates',
    summary: "How each minion's last highstate went. Dry runs do not count.",
    parameters: {},
    run: (_, context) => answer((views) => views.lastHighstates(context)),
  }),
  defineQueryRunner({
    name: 'console.jobs',
    summary:
      'A page of jobs, newest first, each with its minions counted by outcome. Ask again for those that are `unread`.',
    parameters: {
      search: optional(text, "Words that must all be in a job's id, function, arguments, target or user.", ''),
      minion: optional(text, 'Only the jobs of this minion, and only its outcome.'),
      before: optional(text, 'Only jobs older than the one with this id.'),
    },
    run: (query, context) => answer((views) => views.history(query, context)),
  }),
  defineQueryRunner({
    name: 'console.job',
    summary: "A job's minions, grouped by what happened to them, failures first.",
    parameters: {
      jid,
      outcome: optional(text, 'Only the minions with this outcome.'),
      search: optional(text, 'Only the minions with this in their ids.', ''),
      groups: optional(integer, 'How many groups to give.', 20),
      forms: optional(integer, 'How many forms to give of a state that went in several ways within a group.', 3),
    },
    run: (query, context) => answer((views) => views.job(query, context)),
  }),
  defineQueryRunner({
    name: 'console.run',
    summary: "One minion's part in a job: each state, with the requisites, file, line and transforms that it had.",
    parameters: { jid, minion: required(text, "The minion's id.") },
    run: (part, context) => answer((views) => views.run(part, context)),
  }),
];
