import { BrineError, type Dict } from '@brine/core';
import { bindArguments, flag, optional, required, text } from '@brine/functions';
import { parseMoment, type Moment } from './moments';

/** Whether a job that is due may run at a time. */
export type Window = (time: number) => boolean;

const SECONDS_A_DAY = 86_400;

const rangeParameters = {
  start: required(text, 'When it begins.'),
  end: required(text, 'When it ends.'),
  invert: optional(flag, 'Whether all other times are meant.', false),
};

/** Open from `start` to `end`. Two times of day, or of the week, may lie either side of its turn. */
export function rangeWindow(name: string, written: Dict): Window {
  const args = bindArguments({ name, parameters: rangeParameters }, [], written);
  const [start, end] = [parseMoment(args.start), parseMoment(args.end)];
  if (cycleOf(start) !== cycleOf(end)) throw new BrineError(`the start and end of ${name} must be written alike`);
  const [from, to] = [positionOf(start), positionOf(end)];
  if (from === to || (from > to && cycleOf(start) === 'none')) throw new BrineError(`${name} must end after it starts`);
  return (time) => {
    const now = positionOf(asMoment(time, start));
    return args.invert !== (from < to ? from <= now && now <= to : from <= now || now <= to);
  };
}

export function afterWindow(written: string): Window {
  const moment = parseMoment(written);
  return (time) => positionOf(asMoment(time, moment)) >= positionOf(moment);
}

export function outside(window: Window): Window {
  return (time) => !window(time);
}

function cycleOf(moment: Moment): 'none' | 'day' | 'week' {
  if (typeof moment === 'number') return 'none';
  return moment.weekday === undefined ? 'day' : 'week';
}

function positionOf(moment: Moment): number {
  if (typeof moment === 'number') return moment;
  return (moment.weekday ?? 0) * SECONDS_A_DAY + moment.hour * 3600 + moment.minute * 60 + moment.second;
}

/** A time in the terms of `model`, so that the two can be compared. */
function asMoment(time: number, model: Moment): Moment {
  if (typeof model === 'number') return time;
  const date = new Date(time);
  const weekday = model.weekday === undefined ? undefined : date.getDay();
  return { weekday, hour: date.getHours(), minute: date.getMinutes(), second: date.getSeconds() };
}
