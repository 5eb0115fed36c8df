import { BrineError, escapeRegex } from '@brine/core';

const WEEKDAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];
const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const LONGEST_MOMENT = 100;
const DAYS = [
  String.raw`(?<weekday>[a-z]{3,9})`,
  String.raw`(?<Y>\d{4})[-/](?<m>\d\d?)[-/](?<d>\d\d?)`,
  // Only a day above 12 tells which comes first.
  String.raw`(?<m>\d\d?)/(?<d>1[3-9]|[23]\d)/(?<Y>\d{4})`,
  String.raw`(?<d>1[3-9]|[23]\d)/(?<m>\d\d?)/(?<Y>\d{4})`,
  String.raw`(?<month>[a-z]{3,9}) (?<d>\d\d?),? (?<Y>\d{4})`,
  String.raw`(?<d>\d\d?) (?<month>[a-z]{3,9}) (?<Y>\d{4})`,
];
const TIME = String.raw`(?<H>\d\d?)(?=:| ?[ap]m)(?::(?<M>\d\d)(?::(?<S>\d\d)(?:\.\d+)?)?)? ?(?<half>[ap]m)?`;
const MOMENTS = DAYS.map(
  (day) => new RegExp(`^(?:${day},?(?:[ t]|$))?(?:${TIME} ?(?<zone>z|utc|[+-]\\d\\d:?\\d\\d)?)?$`),
);

/** The field that each code of `once_fmt` gives, and how it is written. */
const FORMAT_CODES = new Map<string, [field: string, pattern: string]>([
  ['%Y', ['Y', '\\d{4}']],
  ['%m', ['m', '\\d\\d?']],
  ['%b', ['month', '[a-z]{3}']],
  ['%B', ['month', '[a-z]{3,9}']],
  ['%d', ['d', '\\d\\d?']],
  ['%H', ['H', '\\d\\d?']],
  ['%I', ['H', '\\d\\d?']],
  ['%p', ['half', '[ap]m']],
  ['%M', ['M', '\\d\\d?']],
  ['%S', ['S', '\\d\\d?']],
]);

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
  const fields = plain === '' ? undefined : MOMENTS.map((form) => form.exec(plain)?.groups).find(Boolean);
  const moment = fields && momentOf(fields);
  if (moment !== undefined) return moment;
  throw new BrineError(`'${written}' is not a time such as 5:00pm, Monday 17:00 or 2026-12-24 18:00${hintFor(plain)}`);
}

function hintFor(unread: string): string {
  // YAML reads a bare 17:00 as the number 1020.
  if (/^\d+$/.test(unread)) return '; put it in quotes';
  return /^\d\d?[/.]\d\d?[/.]\d/.test(unread) ? '; put the year first, so that day and month cannot be mistaken' : '';
}

/** Reads a date and time by a format of Python's `strptime`. */
export function parseByFormat(written: string, format: string): number {
  const seen = new Set<string>();
  const source = format.replace(/%(.?)|[^%]+/gs, (piece, code: string | undefined) => {
    if (code === undefined) return escapeRegex(piece);
    const [field, pattern = ''] = FORMAT_CODES.get(piece) ?? [];
    if (field === undefined || seen.has(field)) {
      throw new BrineError(`once_fmt can hold each of ${[...FORMAT_CODES.keys()].join(', ')} once, but has ${piece}`);
    }
    seen.add(field);
    return `(?<${field}>${pattern})`;
  });
  const fields = new RegExp(`^${source}$`, 'i').exec(written.toLowerCase())?.groups;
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
  { Y = '', m, month = '', d = '', zone = '' }: Fields,
  time: Omit<Recurring, 'weekday'>,
): number | undefined {
  const two = (part: number | string): string => String(part).padStart(2, '0');
  if (m === undefined && month === '') return undefined;
  const date = `${Y}-${two(m ?? MONTHS.findIndex((name) => name.startsWith(month)) + 1)}-${two(d)}`;
  // `Date` takes 30 February for 2 March.
  if (new Date(date).getUTCDate() !== Number(d)) return undefined;
  const instant = Date.parse(
    `${date}T${[time.hour, time.minute, time.second].map(two).join(':')}${zone.replace(/z|utc/, 'Z')}`,
  );
  return Number.isNaN(instant) ? undefined : instant;
}
