const DAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];
const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const DAY_MS = 86_400_000;

const SHORTHANDS: Readonly<Record<string, string>> = {
  c: '%a %b %e %H:%M:%S %Y',
  D: '%m/%d/%y',
  F: '%Y-%m-%d',
  h: '%b',
  r: '%I:%M:%S %p',
  R: '%H:%M',
  T: '%H:%M:%S',
  x: '%m/%d/%y',
  X: '%H:%M:%S',
};

const WORDS: Readonly<Record<string, (date: Date) => string | undefined>> = {
  a: (date) => DAYS[date.getDay()]?.slice(0, 3),
  A: (date) => DAYS[date.getDay()],
  b: (date) => MONTHS[date.getMonth()]?.slice(0, 3),
  B: (date) => MONTHS[date.getMonth()],
  p: (date) => (date.getHours() < 12 ? 'AM' : 'PM'),
  P: (date) => (date.getHours() < 12 ? 'am' : 'pm'),
  n: () => '\n',
  t: () => '\t',
  '%': () => '%',
  // Salt's dates carry no zone.
  z: () => '',
  Z: () => '',
};

const NUMBERS: Readonly<Record<string, readonly [width: number, fill: string, read: (date: Date) => number]>> = {
  C: [2, '0', (date) => Math.floor(date.getFullYear() / 100)],
  d: [2, '0', (date) => date.getDate()],
  e: [2, ' ', (date) => date.getDate()],
  f: [6, '0', (date) => date.getMilliseconds() * 1000],
  g: [2, '0', (date) => thursdayOfWeek(date).getFullYear() % 100],
  G: [1, '0', (date) => thursdayOfWeek(date).getFullYear()],
  H: [2, '0', (date) => date.getHours()],
  I: [2, '0', (date) => date.getHours() % 12 || 12],
  j: [3, '0', (date) => daysSinceNewYear(date) + 1],
  k: [2, ' ', (date) => date.getHours()],
  l: [2, ' ', (date) => date.getHours() % 12 || 12],
  m: [2, '0', (date) => date.getMonth() + 1],
  M: [2, '0', (date) => date.getMinutes()],
  s: [1, '0', (date) => Math.floor(date.getTime() / 1000)],
  S: [2, '0', (date) => date.getSeconds()],
  u: [1, '0', (date) => daysSinceMonday(date) + 1],
  U: [2, '0', (date) => Math.floor((daysSinceNewYear(date) + 7 - date.getDay()) / 7)],
  V: [2, '0', (date) => Math.floor(daysSinceNewYear(thursdayOfWeek(date)) / 7) + 1],
  w: [1, '0', (date) => date.getDay()],
  W: [2, '0', (date) => Math.floor((daysSinceNewYear(date) + 7 - daysSinceMonday(date)) / 7)],
  y: [2, '0', (date) => date.getFullYear() % 100],
  Y: [1, '0', (date) => date.getFullYear()],
};

/** Python's `strftime` on Linux, in local time and in English. */
export function strftime(date: Date, format: string): string {
  return format.replace(/%([-_0^]?)([A-Za-z%])/g, (directive, flag: string, letter: string) => {
    const number = NUMBERS[letter];
    if (number) {
      const [width, fill, read] = number;
      return String(read(date)).padStart(flag === '-' ? 0 : width, { _: ' ', 0: '0' }[flag] ?? fill);
    }
    const shorthand = SHORTHANDS[letter];
    const text = shorthand === undefined ? WORDS[letter]?.(date) : strftime(date, shorthand);
    return (flag === '^' ? text?.toUpperCase() : text) ?? directive;
  });
}

function daysSinceNewYear(date: Date): number {
  const year = date.getFullYear();
  return (Date.UTC(year, date.getMonth(), date.getDate()) - Date.UTC(year, 0, 1)) / DAY_MS;
}

function daysSinceMonday(date: Date): number {
  return (date.getDay() + 6) % 7;
}

/** An ISO week belongs to the year that holds its Thursday. */
function thursdayOfWeek(date: Date): Date {
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + 3 - daysSinceMonday(date));
}
