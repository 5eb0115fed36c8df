import { compareText, isFloat, numericValue, str, type Value } from '@brine/core';
import type { Chunk } from './chunks';

const GAP_AFTER_NUMBERED = 100;
const GAP_BEFORE_LAST = 1_000_000;

export interface OrderedChunk extends Chunk {
  readonly order: number;
}

/** Sorts as Salt does: by `order`, then by position in `names`, then by module, name and function. */
export function sortChunks(chunks: readonly Chunk[]): OrderedChunk[] {
  const unnumbered = orderOfUnnumbered(chunks);
  return chunks
    .map((chunk) => ({ order: numberFor(writtenOrder(chunk), unnumbered), ...chunk }))
    .sort(
      (left, right) =>
        left.order - right.order || left.nameNumber - right.nameNumber || compareText(label(left), label(right)),
    );
}

function writtenOrder({ args, part }: Chunk): Value {
  return args.has('order') ? (args.get('order') ?? null) : (part.autoOrder ?? null);
}

/** A number beyond every whole `order`. */
function orderOfUnnumbered(chunks: readonly Chunk[]): number {
  let beyond = 1;
  for (const order of chunks.map(writtenOrder)) {
    const whole = isFloat(order) ? 0 : Number(numericValue(order) ?? 0);
    if (whole >= beyond) beyond = whole + GAP_AFTER_NUMBERED;
  }
  return beyond;
}

function numberFor(order: Value, unnumbered: number): number {
  const last = unnumbered + GAP_BEFORE_LAST;
  if (order === 'first') return 0;
  if (order === 'last') return last;
  const number = Number(numericValue(order));
  if (Number.isNaN(number)) return unnumbered;
  return number < 0 ? last + number : number;
}

function label({ part, name, fun }: Chunk): string {
  return part.module + str(name) + fun;
}
