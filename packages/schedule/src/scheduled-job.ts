import { BrineError, dict, isDict, repr, str, type Call, type Dict, type Value } from '@brine/core';
import { anything, bindArguments, flag, integer, listOf, mapping, number, oneOrMore } from '@brine/functions';
import { optional, required, text, type Arguments, type ValueType } from '@brine/functions';
import { parseByFormat, parseMoment } from './moments';
import { cronCalendar, momentsCalendar, type Timing } from './timing';
import { afterWindow, outside, rangeWindow, type Window } from './windows';

export interface ScheduledJob {
  readonly name: string;
  readonly call: Call;
  /** A job with none runs only on start, or by hand. */
  readonly timing: Timing | undefined;
  /** Equal for jobs whose timing and splay are written alike. */
  readonly timingText: string;
  readonly splay: Splay;
  readonly windows: readonly Window[];
  readonly mostRunning: number;
  readonly runsOnStart: boolean;
  readonly isEnabled: boolean;
  readonly isReturned: boolean;
  readonly metadata: Dict | undefined;
}

/** The least and the most seconds by which a run is put off. */
type Splay = readonly [least: number, most: number];

const MOST_RUNNING = 1000;
/** So many days from now is still a date. */
const LARGEST_AMOUNT = 50_000_000;

function atLeast(least: number, type: ValueType<number>): ValueType<number> {
  return {
    label: `${type.label} of at least ${least} and at most ${LARGEST_AMOUNT}`,
    read: (value) => [type.read(value)].find((read) => read !== undefined && read >= least && read <= LARGEST_AMOUNT),
  };
}

const amount = atLeast(0, number);

export const splayType: ValueType<Splay> = {
  label: 'a number of seconds, or a mapping with a start and an end that is no smaller',
  read(value) {
    const bounds = isDict(value) ? [value.get('start'), value.get('end')] : [0, value === false ? 0 : value];
    const [least, most] = bounds.map((bound) => amount.read(bound ?? null));
    return least !== undefined && most !== undefined && least <= most ? [least, most] : undefined;
  },
};

/** All that can be said of a job, but for what it calls. */
export const jobParameters = {
  seconds: optional(amount, 'Seconds between runs. The four units add up.'),
  minutes: optional(amount, 'Minutes between runs.'),
  hours: optional(amount, 'Hours between runs.'),
  days: optional(amount, 'Days between runs.'),
  cron: optional(text, 'The five time fields of a cron line, in local time.'),
  when: optional(oneOrMore(text), 'Times such as 5:00pm, Monday 17:00 or 2026-12-24 18:00.'),
  once: optional(text, 'One date and time, such as 2026-12-24T18:00:00.'),
  once_fmt: optional(text, 'The format of once, such as %d.%m.%Y %H:%M.'),
  splay: optional(splayType, 'Puts each run off by a random time of up to this many seconds.'),
  maxrunning: optional(atLeast(1, integer), 'While so many runs are under way, one that is due is left out.', 1),
  jid_include: optional(flag, 'With False, maxrunning does not apply.', true),
  run_on_start: optional(flag, 'Also run when the daemon starts, or first learns of the job.', false),
  enabled: optional(flag, 'Whether the job runs.', true),
  return_job: optional(flag, 'Whether a minion has the master store the job.', true),
  metadata: optional(mapping, 'Data that is stored with each run, and is in the event of its return.'),
  range: optional(mapping, 'Run only between its start and end, or with invert only outside them.'),
  skip_during_range: optional(mapping, 'Do not run between its start and end.'),
  after: optional(text, 'Do not run before this time.'),
  until: optional(text, 'Do not run from this time on.'),
};

export const RETURNER_KEYS = ['returner', 'return_config', 'return_kwargs'];
export const REFUSED_KEYS = ['skip_function', 'run_after_skip_range', 'run_explicit', 'skip_explicit'];

const entry = {
  name: 'a scheduled job',
  parameters: {
    function: required(text, ''),
    args: optional(listOf(anything), '', []),
    kwargs: optional(mapping, '', dict()),
    ...jobParameters,
  },
  refuses: REFUSED_KEYS,
};

type Entry = Arguments<typeof entry.parameters>;

/** `whens` gives names to times. Throws when the job is not valid. */
export function parseJob(name: string, written: Value, whens: Dict = dict()): ScheduledJob {
  if (!isDict(written)) throw new BrineError(`it must be a mapping with a function and a time, not ${repr(written)}`);
  const job = bindArguments(entry, [], settingsIn(written));
  const { seconds, minutes, hours, days, cron, when, once, once_fmt, splay = [0, 0] } = job;
  const times = when?.map((each) => str(whens.get(each) ?? each));
  return {
    name,
    call: {
      fun: job.function,
      args: job.args,
      kwargs: new Map([...job.kwargs].map(([key, value]) => [str(key), value])),
    },
    timing: timingOf({ ...job, when: times }),
    timingText: JSON.stringify([seconds, minutes, hours, days, cron, times, once, once_fmt, splay]),
    splay,
    windows: windowsOf(job),
    mostRunning: Math.min(job.jid_include ? job.maxrunning : Infinity, MOST_RUNNING),
    runsOnStart: job.run_on_start,
    isEnabled: job.enabled,
    isReturned: job.return_job,
    metadata: job.metadata,
  };
}

/** Salt saves notes of its own with a job, and has two more names for `function`. */
function settingsIn(written: Dict): Dict {
  const settings = [...written].filter(
    ([key]) => !/^(_|(name|run|saved)$)/.test(str(key)) && !RETURNER_KEYS.includes(str(key)),
  );
  return new Map(settings.map(([key, value]) => [key === 'fun' || key === 'func' ? 'function' : key, value]));
}

function timingOf({
  seconds,
  minutes,
  hours,
  days,
  cron,
  when,
  once,
  once_fmt,
  run_on_start,
}: Entry): Timing | undefined {
  const interval = seconds ?? minutes ?? hours ?? days;
  const given = Object.entries({ 'an interval': interval, cron, when, once }).filter(([, each]) => each !== undefined);
  if (given.length > 1) throw new BrineError(`it cannot have both ${given.map(([what]) => what).join(' and ')}`);
  if (cron !== undefined) return cronCalendar(cron);
  if (when?.length === 0) throw new BrineError('when names no time');
  if (when !== undefined) return momentsCalendar(when.map(parseMoment));
  if (once !== undefined) return momentsCalendar([dateOf(once, once_fmt)]);
  if (interval === undefined) {
    if (run_on_start) return undefined;
    throw new BrineError('it needs one of seconds, minutes, hours, days, cron, when, once and run_on_start');
  }
  const everyMs = 1000 * ((seconds ?? 0) + 60 * ((minutes ?? 0) + 60 * ((hours ?? 0) + 24 * (days ?? 0))));
  if (everyMs < 1000) throw new BrineError('its interval must be at least one second');
  return { kind: 'interval', everyMs };
}

function dateOf(written: string, format: string | undefined): number {
  const moment = format === undefined ? parseMoment(written) : parseByFormat(written, format);
  if (typeof moment !== 'number') throw new BrineError(`once needs a date, and '${written}' has none`);
  return moment;
}

function windowsOf({ range, skip_during_range: skipped, after, until }: Entry): Window[] {
  return [
    range && rangeWindow('range', range),
    skipped && outside(rangeWindow('skip_during_range', skipped)),
    after === undefined ? undefined : afterWindow(after),
    until === undefined ? undefined : outside(afterWindow(until)),
  ].filter((window) => window !== undefined);
}
