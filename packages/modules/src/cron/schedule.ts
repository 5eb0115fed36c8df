import { randomInt } from 'node:crypto';
import { BrineError, repr } from '@brine/core';
import { oneOf } from '@brine/functions';

export const special = oneOf(
  '@reboot',
  '@hourly',
  '@daily',
  '@midnight',
  '@weekly',
  '@monthly',
  '@yearly',
  '@annually',
);

/** `drawn` is the most that `random` gives: every month has a 28th, and 7 is Sunday again. */
export const FIELDS = [
  { name: 'minute', least: 0, most: 59, drawn: 59, words: '' },
  { name: 'hour', least: 0, most: 23, drawn: 23, words: '' },
  { name: 'daymonth', least: 1, most: 31, drawn: 28, words: '' },
  { name: 'month', least: 1, most: 12, drawn: 12, words: 'jan feb mar apr may jun jul aug sep oct nov dec' },
  { name: 'dayweek', least: 0, most: 7, drawn: 6, words: 'sun mon tue wed thu fri sat' },
] as const;

type Field = (typeof FIELDS)[number];
export type Times = Readonly<Record<Field['name'], string>>;

/** The five fields for a job. What chance has chosen in `present` stays. */
export function scheduleFor(times: Times, present: readonly string[] = []): string[] {
  return FIELDS.map((field, index) =>
    valueFor(field, times[field.name].toLowerCase(), present.length > 1 ? present[index] : undefined),
  );
}

function valueFor(field: Field, written: string, present = '*'): string {
  if (written === 'random') return present === '*' ? String(randomInt(field.least, field.drawn + 1)) : present;
  const bounds = /^\d+:\d+$/.test(written) ? written.split(':') : undefined;
  if (!(bounds ?? written.split(',')).every((part) => isValid(field, part)))
    throw new BrineError(
      `${repr(written)} is no ${field.name} for cron, whose numbers go from ${field.least} to ${field.most}`,
    );
  if (!bounds) return written;
  const [least, most] = [Math.min(...bounds.map(Number)), Math.max(...bounds.map(Number))];
  return Number(present) >= least && Number(present) <= most ? present : String(randomInt(least, most + 1));
}

/** `~` is cronie's own way to ask for chance. */
function isValid({ least, most, words }: Field, part: string): boolean {
  const [whole, ...ends] = /^(?:\*|(\w+)(?:-(\w+))?|(\w*)~(\w*))(?:\/0*[1-9]\d*)?$/.exec(part) ?? [];
  const isValue = (end: string): boolean =>
    /^\d+$/.test(end) ? Number(end) >= least && Number(end) <= most : words.split(' ').includes(end.slice(0, 3));
  return whole !== undefined && ends.every((end) => !end || isValue(end));
}
