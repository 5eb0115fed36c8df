import { isBytes, isTruthy } from '@brine/core';
import { either, flag, text, type ValueType } from '../../declare/parameters';

/** A switch that trees also work with other values, such as a mapping that may be empty. */
export const truth: ValueType<boolean> = { label: flag.label, read: (value) => flag.read(value) ?? isTruthy(value) };

export const textOrBytes = either(text, { label: 'bytes', read: (value) => (isBytes(value) ? value : undefined) });
