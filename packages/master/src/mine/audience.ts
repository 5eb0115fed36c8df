import { BrineError, describeError, repr, type Dict, type Logger } from '@brine/core';
import { either, listOf, oneOf, text } from '@brine/functions';
import { compileTarget, TARGET_TYPES, typeOfTarget } from '@brine/target';
import type { Matcher, MineAudience, MineQuery, TargetedMinion } from '@brine/target';
import { inTime, parseMinionTarget } from './targets';

/** An audience that ran out of time is not tried again at once, or every reader would wait for it. */
const PENALTY_MS = 60_000;

/** Gives entries with the same `allow_tgt` the same audience, so that a reader is matched against it once. */
export class Audiences {
  readonly #known = new Map<string, WeakRef<Audience>>();
  readonly #unused = new FinalizationRegistry<string>(
    (key) => this.#known.get(key)?.deref() ?? this.#known.delete(key),
  );

  constructor(
    private readonly nodegroups: Dict,
    private readonly log: Logger,
  ) {}

  of(written: MineAudience): Audience {
    const key = repr([written.expression, written.type]);
    const known = this.#known.get(key)?.deref();
    if (known) return known;
    const warn = (message: string): void => this.log.warn(`in the mine, allow_tgt ${key.slice(0, 200)} ${message}`);
    const audience = new Audience(written, this.nodegroups, warn);
    this.#known.set(key, new WeakRef(audience));
    this.#unused.register(audience, key);
    return audience;
  }
}

/** The minions that an `allow_tgt` admits. Any fault in it admits nobody. */
export class Audience {
  /** Why it cannot be used, if that is so. */
  readonly fault: string | undefined;
  readonly #matches: Matcher = () => false;
  #restsUntil = 0;

  constructor(
    written: MineAudience,
    nodegroups: Dict,
    private readonly warn: (message: string) => void,
  ) {
    try {
      this.#matches = inTime(() => compileTarget(parseMinionTarget(checked(written), nodegroups)));
    } catch (error) {
      this.fault = describeError(error);
    }
  }

  admits(minion: TargetedMinion): boolean {
    if (performance.now() < this.#restsUntil) return false;
    try {
      return inTime(() => this.#matches(minion)) === true;
    } catch (error) {
      this.#restsUntil = performance.now() + PENALTY_MS;
      this.warn(`admits nobody for ${PENALTY_MS / 1000} s: ${describeError(error)}`);
      return false;
    }
  }
}

function checked(written: MineAudience): Pick<MineQuery, 'expression' | 'type'> {
  const expression = either(text, listOf(text)).read(written.expression);
  if (expression === undefined) throw new BrineError(`${repr(written.expression)} is not a target`);
  const type = written.type === null ? typeOfTarget(expression) : oneOf(...TARGET_TYPES).read(written.type);
  if (type === undefined) throw new BrineError(`allow_tgt_type must be one of ${TARGET_TYPES.join(', ')}`);
  return { expression, type };
}
