import { str, type Call, type Dict, type Value } from '@brine/core';

export function callOf(fun: string, args: Value[], named: Dict): Call {
  return { fun, args, kwargs: new Map([...named].map(([name, value]) => [str(name), value])) };
}
