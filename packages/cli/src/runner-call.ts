import { dict, isDict, mergeInto, type Call, type FunctionReturn } from '@brine/core';
import { fromOperator, hear, routes, toOperator, type Channel } from '@brine/transport';
import { operatorName } from './command';

/** A runner's return, with the pieces that came ahead of it put together. */
export async function askRunner(master: Channel, call: Call): Promise<FunctionReturn> {
  const pieces = dict();
  master.serve(routes(hear(toOperator.piece, (piece) => mergeInto(pieces, piece))), null);
  const result = await master.request(fromOperator.runner, { call, user: operatorName() });
  return isDict(result.value) ? { ...result, value: mergeInto(pieces, result.value) } : result;
}
