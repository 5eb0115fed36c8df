import { didYouMean, type Value } from '@brine/core';
import { LIMITS, TOO_DEEP } from '../limits';
import { lineNumberAt, TextError, type Source } from '../text';
import { needsQuotes } from './explain';

/** A value with the number of values in it and the levels that it spans, once its own aliases are spelt out. */
export interface Measured {
  readonly value: Value;
  readonly size: number;
  readonly height: number;
}

const NAME = /^[\w-]+$/;

/** The anchors of one document. Aliases share their value, so this bounds what it would take to copy or send it. */
export class Anchors {
  private readonly offsets = new Map<string, number>();
  private readonly values = new Map<string, Measured>();
  private aliasedValues = 0;

  constructor(private readonly source: Source) {}

  /** Notes the anchor at `offset`, whose value is about to be read. */
  open(name: string, offset: number): void {
    if (!NAME.test(name)) throw this.error(needsQuotes('&'), offset);
    const earlier = this.offsets.get(name);
    if (earlier !== undefined) {
      throw this.error(`the anchor &${name} is already set on line ${lineNumberAt(this.source, earlier)}`, offset);
    }
    this.offsets.set(name, offset);
  }

  close(name: string, measured: Measured): void {
    this.values.set(name, measured);
  }

  /** What the alias at `offset`, which is `depth` levels down, stands for. */
  resolve(name: string, offset: number, depth: number): Measured {
    const measured = this.values.get(name);
    if (!measured) throw this.error(this.whyUnknown(name), offset);
    if (depth + measured.height > LIMITS.depth) throw this.error(TOO_DEEP, offset);
    this.aliasedValues += measured.size;
    if (this.aliasedValues > LIMITS.aliasedValues) {
      throw this.error(`aliases expand to more than the limit of ${LIMITS.aliasedValues} values`, offset);
    }
    return measured;
  }

  private whyUnknown(name: string): string {
    if (!NAME.test(name)) return needsQuotes('*');
    if (this.offsets.has(name)) return `the alias *${name} is inside the value that it stands for`;
    return `no anchor &${name} comes before this alias${didYouMean(name, this.values.keys()) || `, and ${needsQuotes('*')}`}`;
  }

  private error(message: string, offset: number): TextError {
    return new TextError(message, this.source, offset);
  }
}
