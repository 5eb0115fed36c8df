import { BrineError, escapeRegex } from '@brine/core';

const WEEKDAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];
const LONGEST_MOMENT = 100;
const DAY = String.raw`(?<weekday>[a-z]{3,9}),?|(?<Y>\d{4})-(?<m>\d\d?)-(?<d>\d\d?)`;
const TIME = String.raw`(?<H>\d\d?)(?=:| ?[ap]m)(?::(?<M>\d\d)(?::(?<S>\d\d))?)? ?(?<half>[ap]m)?`;
const MOMENT = new RegExp(`^(?:(?:${DAY})(?:[ t]|$))?(?:${TIME} ?(?<zone>z|utc|[+-]\\d\\d:?\\d\\d)?)?$`);

/** A time that comes round every day, or every week. */
export interface Recurring {
  readonly weekday: number | undefined;
  readonly hour: number;
  readonly minute: number;
  readonly second: number;
}

/** A number is one instant, in milliseconds since 1970. */
export type Moment = Recurring | number;

type Fields = Readonly<Partial<Record<string, string>>>;

/** Reads `5:00pm`, `Monday 17:00` or `2026-12-24 18:00`. Only a date may name a zone; the rest is local time. */
export function parseMoment(written: string): Moment {
  const plain = written.length > LONGEST_MOMENT ? '' : written.trim().toLowerCase().replace(/\s+/g, ' ');
  const fields = plain === '' ? undefined : MOMENT.exec(plain)?.groups;
  const moment = fields && momentOf(fields);
  if (moment !== undefined) return moment;
  // YAML reads a bare 17:00 as the number 1020.
  const hint = /^\d+$/.test(plain) ? '; put it in quotes' : '';
  throw new BrineError(`'${written}' is not a time such as 5:00pm, Monday 17:00 or 2026-12-24 18:00${hint}`);
}

/** Reads a date and time by a format of Python's `strptime`. */
export function parseByFormat(written: string, format: string): number {
  const seen = new Set<string>();
  const source = format.replace(/%(.?)|[^%]+/gs, (piece, code: string | undefined) => {
    if (code === undefined) return escapeRegex(piece);
    if (!/[YmdHMS]/.test(code) || seen.has(code)) {
      throw new BrineError(`once_fmt can hold each of %Y, %m, %d, %H, %M and %S once, but has ${piece}`);
    }
    seen.add(code);
    return code === 'Y' ? '(?<Y>\\d{4})' : `(?<${code}>\\d\\d?)`;
  });
  const fields = new RegExp(`^${source}$`).exec(written)?.groups;
  const moment = fields && momentOf(fields);
  if (typeof moment !== 'number') throw new BrineError(`'${written}' is not a date in the format ${format}`);
  return moment;
}

function momentOf(fields: Fields): Moment | undefined {
  const { weekday: dayName, Y, H = '0', M = '0', S = '0', half, zone } = fields;
  const hour = half === undefined ? Number(H) : (Number(H) % 12) + (half === 'pm' ? 12 : 0);
  const time = { hour, minute: Number(M), second: Number(S) };
  if (Number(H) > (half ? 12 : 23) || time.minute > 59 || time.second > 59) return undefined;
  if (Y !== undefined) return instantOf(fields, time);
  const weekday = dayName === undefined ? undefined : WEEKDAYS.findIndex((name) => name.startsWith(dayName));
  return weekday === -1 || zone !== undefined ? undefined : { weekday, ...time };
}

function instantOf(
  { Y = '', m = '', d = '', zone = '' }: Fields,
  time: Omit<Recurring, 'weekday'>,
): number | undefined {
  const two = (part: number | string): string => String(part).padStart(2, '0');
  const date = `${Y}-${two(m)}-${two(d)}`;
  // `Date` takes 30 February for 2 March.
  if (new Date(date).getUTCDate() !== Number(d)) return undefined;
  const instant = Date.parse(
    `${date}T${[time.hour, time.minute, time.second].map(two).join(':')}${zone.replace(/z|utc/, 'Z')}`,
  );
  return Number.isNaN(instant) ? undefined : instant;
}
