import { flag, type ValueType } from '@brine/functions';

/** The same choices, however they are capitalised. */
export function inAnyCase<T>(type: ValueType<T>): ValueType<T> {
  return { label: type.label, read: (value) => type.read(typeof value === 'string' ? value.toLowerCase() : value) };
}

/** For a switch of Salt's that Brine lacks. A tree that spells out its default asks for nothing. */
export const switchedOff: ValueType<false> = {
  label: 'False, since True is not supported',
  read: (value) => (flag.read(value) === false ? false : undefined),
};
