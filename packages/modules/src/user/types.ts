import { integer, oneOrMore, text, type ValueType } from '@brine/functions';

function textLike(pattern: RegExp, label: string): ValueType<string> {
  return {
    label,
    read(value) {
      const read = text.read(value);
      return read !== undefined && pattern.test(read) ? read : undefined;
    },
  };
}

/** A number is no name, since the name service would take it for a uid or gid. */
export const accountName = textLike(
  /^(?![-+]|\d+$|\.\.?$)[^:,/\p{Cc}]+$/u,
  "a name that is no number, starts with no '-' or '+', and holds no colon, comma, slash or line break",
);
export const groupKey = textLike(/^(?![-+])[^:,/\p{Cc}]+$/u, "a group's name or number");
export const pathField = textLike(/^\/[^:\p{Cc}]*$/u, 'an absolute path with no colon or line break');
export const lastGecosField = textLike(/^[^:\p{Cc}]*$/u, 'text with no colon or line break');
export const gecosField = textLike(/^[^:,\p{Cc}]*$/u, 'text with no comma, colon or line break');

function wholeNumberFrom(least: number): ValueType<number> {
  return {
    label: `a whole number from ${least} up`,
    read(value) {
      const read = integer.read(value);
      return read !== undefined && read >= least ? read : undefined;
    },
  };
}

export const accountNumber = wholeNumberFrom(0);
/** -1 turns a limit off. */
export const days = wholeNumberFrom(-1);

/** A number of days since 1970, for which a date may stand. */
export const day: ValueType<number> = {
  label: 'a date as YYYY-MM-DD, or the days since 1970, or -1',
  read: (value) =>
    days.read(typeof value === 'string' && /^\d{4}-\d\d-\d\d$/.test(value) ? dayOf(Date.parse(value)) : value),
};

export function dayOf(milliseconds: number): number {
  return Math.floor(milliseconds / 86_400_000);
}

/** Formulas write '' for what pillar leaves unset. */
export function orBlank<T>(type: ValueType<T>): ValueType<T | null> {
  return { label: type.label, read: (value) => (value === '' ? null : type.read(value)) };
}

/** A list, or text with commas. */
export function several(item: ValueType<string>): ValueType<string[]> {
  const list = oneOrMore(item);
  const split = (written: string): string[] =>
    written
      .trim()
      .split(/\s*,\s*/)
      .filter((part) => part !== '');
  return { ...list, read: (value) => list.read(typeof value === 'string' ? split(value) : value) };
}
