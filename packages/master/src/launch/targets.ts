import { BrineError } from '@brine/core';
import { impliedTargetType, type TargetType } from '@brine/target';
import type { TargetText } from '@brine/transport';

/** The `tgt` and `tgt_type` of a reaction or a step. A list holds ids, or the words of a compound target. */
export function writtenTarget(tgt: string | readonly string[], given: TargetType | undefined): TargetText {
  if (typeof tgt === 'string') return { expression: tgt, type: given ?? impliedTargetType(tgt) };
  const type = given ?? 'list';
  if (type !== 'list' && type !== 'compound') throw new BrineError(`a target of type ${type} cannot be a list`);
  return { expression: tgt.join(type === 'list' ? ',' : ' '), type };
}
