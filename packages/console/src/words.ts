const numbers = new Intl.NumberFormat('en');
const moments = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'long' });
const AGES = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['min', 60_000],
] as const;

/** Puts `web9` before `web10`. */
export const { compare: inNaturalOrder } = new Intl.Collator('en', { numeric: true });

export function figure(count: number): string {
  return numbers.format(count);
}

export function counted(count: number, noun: string): string {
  return `${figure(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function lasting(ms: number): string {
  if (ms < 999.5) return `${ms.toFixed(ms < 9.95 && ms > 0 ? 1 : 0)} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export function ago(time: number, now: number): string {
  const [unit, ms] = AGES.find(([, length]) => now - time >= length) ?? [];
  return ms === undefined ? 'just now' : `${Math.floor((now - time) / ms)} ${unit} ago`;
}

export function moment(time: number): string {
  return moments.format(time);
}

/** The master words its reasons as clauses. */
export function sentence(clause: string): string {
  return /^salt-|\n/.test(clause) ? clause : clause.charAt(0).toUpperCase() + clause.slice(1).replace(/(?<=\w)$/, '.');
}

/** Ids are often paths, which differ at the end, so it is the middle that goes. */
export function shortened(text: string, longest: number): string {
  const head = Math.floor(longest / 3);
  return text.length <= longest ? text : `${text.slice(0, head)}…${text.slice(head + 1 - longest)}`;
}
