// What the master's `console.*` runners answer. Minions' values come as text, since JSON would alter some of them.
import * as z from 'zod/mini';

const text = z.string();
const texts = z.array(text);
const count = z.int();
const maybe = z.optional;

/** What became of a minion's part in a job, with what most needs attention first. */
export const OUTCOMES = [
  'failed',
  'would fail',
  'interrupted',
  'killed',
  'lost',
  'not connected',
  'declined',
  'not started',
  'running',
  'would change',
  'changed',
  'returned',
  'unchanged',
] as const;

const outcome = z.enum(OUTCOMES);
const tally = z.array(z.object({ outcome, count }));
const field = z.object({ label: text, text, isDiff: z.boolean() });

const heading = z.object({
  jid: text,
  /** In milliseconds since 1970. */
  startedAt: z.number(),
  fun: text,
  args: text,
  target: text,
  user: text,
  startedBy: maybe(text),
  parentJid: maybe(text),
  /** The dry run that it applies. */
  plan: maybe(text),
  isDryRun: z.boolean(),
});

export const fleetSchema = z.array(
  z.object({ id: text, isConnected: z.boolean(), system: text, address: text, release: text }),
);

export const matchesSchema = z.object({ minions: texts, missing: texts });

export const highstatesSchema = z.array(
  z.object({ minion: text, jid: text, startedAt: z.number(), outcome, changed: count, failed: count }),
);

export const minionSchema = z.nullable(z.object({ isConnected: z.boolean(), grains: z.array(field) }));

export const historySchema = z.object({
  /** The `unread` minions have returned, and are not yet in the tally. Asking again reads more of them. */
  jobs: z.array(z.extend(heading, { tally, unread: count })),
  /** Where the search goes on, unless it has reached the oldest job. */
  older: maybe(text),
});

const stateName = {
  id: text,
  fun: text,
  outcome: z.enum(['failed', 'would fail', 'uncertain', 'would change', 'changed', 'unchanged']),
};
const stateDetails = { name: text, comment: text, changes: z.array(field), warnings: texts, source: maybe(text) };

/** One way in which a state went within a group, with the first few of the minions on which it went so. */
const form = z.object({ ...stateDetails, minions: texts, minionCount: count });

const group = z.object({
  outcome,
  minions: texts,
  reason: maybe(text),
  value: maybe(text),
  states: z.array(z.object({ ...stateName, isHeldBack: z.boolean(), forms: z.array(form), formCount: count })),
});

export const jobSchema = z.nullable(
  z.extend(heading, {
    tally,
    /** Whether a minion is running it, or has yet to get its turn in a batch. */
    isUnderWay: z.boolean(),
    revisions: z.array(field),
    groups: z.array(group),
    groupCount: count,
    /** Of a dry run: the minions on which its plan has changes to apply, and the jobs that have set out to. */
    applicable: texts,
    appliedBy: texts,
  }),
);

const state = z.object({
  ...stateName,
  ...stateDetails,
  /** In milliseconds. The start counts from that of the first state. */
  start: z.number(),
  duration: z.number(),
  /** The index of the caller that brought a delayed state. */
  caller: maybe(count),
  /** The job that a step of an orchestration started. */
  jid: maybe(text),
  transforms: z.array(z.object({ name: text, isMaker: z.boolean(), args: texts })),
});

/** A reference is the index of a state or, when negative, the group at `~reference`. A group holds references. */
const requisites = z.object({
  links: z.array(z.object({ kind: text, needed: count, needing: count })),
  groups: z.array(z.array(count)),
});

export const runSchema = z.nullable(
  z.object({
    job: heading,
    outcome,
    reason: maybe(text),
    /** What it returned, unless that is a state run. */
    value: maybe(text),
    states: z.array(state),
    /** Absent if the return came without an outline. */
    requisites: maybe(requisites),
  }),
);

export type Outcome = z.output<typeof outcome>;
export type Tally = z.output<typeof tally>;
export type Field = z.output<typeof field>;
export type JobHeading = z.output<typeof heading>;
export type FleetMember = z.output<typeof fleetSchema>[number];
export type Matches = z.output<typeof matchesSchema>;
export type Highstate = z.output<typeof highstatesSchema>[number];
export type MinionAnswer = z.output<typeof minionSchema>;
export type History = z.output<typeof historySchema>;
export type Form = z.output<typeof form>;
export type Group = z.output<typeof group>;
export type JobAnswer = NonNullable<z.output<typeof jobSchema>>;
export type RunState = z.output<typeof state>;
export type Requisites = z.output<typeof requisites>;
export type RunAnswer = NonNullable<z.output<typeof runSchema>>;
