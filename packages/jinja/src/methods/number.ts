import type { Value } from '@brine/core';
import { operationsFrom } from '../values/arguments';
import { bitLength } from '../values/numbers';

export const INTEGER_METHODS = operationsFrom<bigint, Value>({ bit_length: ['', bitLength] });

export const FLOAT_METHODS = operationsFrom<number, Value>({ is_integer: ['', Number.isInteger] });
