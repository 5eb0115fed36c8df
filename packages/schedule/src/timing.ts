import { Cron } from 'croner';
import { BrineError, describeError } from '@brine/core';
import type { Moment } from './moments';

/** When a job is due. Times are in milliseconds. */
export type Timing = { readonly kind: 'interval'; readonly everyMs: number } | Calendar;

export interface Calendar {
  readonly kind: 'calendar';
  /** False when it names only dates. */
  readonly recurs: boolean;
  /** The first time that is later than `time`, if there is one. */
  after(time: number): number | undefined;
}

/** A line of five fields, or six with the seconds last, as Salt has them. */
export function cronCalendar(line: string): Calendar {
  const fields = line.trim().split(/\s+/);
  const isNickname = fields.length === 1 && line.includes('@');
  try {
    if (!isNickname && fields.length !== 5 && fields.length !== 6) throw new Error('it needs five fields');
    // The library would take it for a date.
    if (line.includes(':')) throw new Error('it cannot hold a colon');
    const calendar = calendarOf([...fields.slice(5), ...fields.slice(0, 5)].join(' '));
    if (calendar.after(Date.now()) === undefined) throw new Error('no day ever matches it');
    return calendar;
  } catch (cause) {
    const why = describeError(cause).replace(/^.*CronPattern: /s, '');
    throw new BrineError(`the cron line '${line}' is not valid: ${why}`, { cause });
  }
}

export function momentsCalendar(moments: readonly Moment[]): Calendar {
  const calendars = moments.map((moment): Pick<Calendar, 'after'> => {
    if (typeof moment === 'number') return { after: (time) => (moment > time ? moment : undefined) };
    return calendarOf(`${moment.second} ${moment.minute} ${moment.hour} * * ${moment.weekday ?? '*'}`);
  });
  return {
    kind: 'calendar',
    recurs: moments.some((moment) => typeof moment !== 'number'),
    after: (time) => calendars.flatMap((calendar) => calendar.after(time) ?? []).sort((a, b) => a - b)[0],
  };
}

function calendarOf(pattern: string): Calendar {
  const cron = new Cron(pattern, { sloppyRanges: true, fixedTimeRule: 'no-wildcard' });
  return { kind: 'calendar', recurs: true, after: (time) => cron.nextRun(new Date(time))?.getTime() };
}
