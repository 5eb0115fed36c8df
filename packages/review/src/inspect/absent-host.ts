import { andThen, BrineError, dict, overrideOf, repr, type Call, type FunctionCaller, type Value } from '@brine/core';
import {
  anything,
  bindArguments,
  otherNamed,
  pureFunctions,
  Registry,
  rest,
  UnknownFunctionError,
  valueOf,
} from '@brine/functions';
import type { PureContext, Signature } from '@brine/functions';
import { dumpYaml } from '@brine/formats';
import { hostFunctions } from '@brine/modules';
import type { Answers } from '../inputs/answers';
import type { Minion } from '../inputs/minions';
import type { Dice } from './dice';

/** What a pillar template can call on the master. A site's own functions are not among them. */
export const ON_MASTER = new Registry<Signature>([
  ...pureFunctions,
  ...hostFunctions,
  { name: 'saltutil.runner', parameters: { args: rest(anything, 'Any.'), kwargs: otherNamed('Any.') } },
]);

const VOLATILE = new Registry(pureFunctions.filter(({ volatile }) => volatile));
const PURE = new Registry(pureFunctions);
const MINE = 'mine.get';

/** Stops a template at a call that only a host could answer. It is no fault of the tree. */
export class Unanswered extends BrineError {
  /** The entry of an answers file that would answer it. */
  readonly entry: string;

  constructor({ fun, args, kwargs }: Call) {
    super(`${fun} has no answer`);
    const given = {
      args: args.length > 0 ? [...args] : undefined,
      kwargs: kwargs.size > 0 ? new Map(kwargs) : undefined,
    };
    this.entry = `- ${dumpYaml(dict({ fun, ...given }), { flow: true, width: -1 })
      .trim()
      .slice(0, -1)}, return: ...}`;
  }

  /** The one that `error` is, or that caused it. */
  static behind(error: unknown): Unanswered | undefined {
    if (error instanceof Unanswered) return error;
    return error instanceof Error ? Unanswered.behind(error.cause) : undefined;
  }
}

export interface HostParts {
  readonly minion: Minion;
  readonly functions: Pick<Registry<Signature>, 'find' | 'names'>;
  readonly answers: Answers;
  readonly dice: Dice;
  /** For the clock's and chance's functions, which are pure. */
  readonly context: () => PureContext;
}

/** Stands where a host would be. It knows a host's functions by their declarations, and never runs one. */
export class AbsentHost implements FunctionCaller {
  constructor(private readonly parts: HostParts) {}

  has(fun: string): boolean {
    // It claims the pure functions whose answers it has to settle, as a site's own modules may.
    const overridden = fun.startsWith(overrideOf('')) ? fun.slice(overrideOf('').length) : '';
    if (overridden === MINE || VOLATILE.find(overridden)) return true;
    return this.parts.functions.find(fun) !== undefined;
  }

  names(): string[] {
    return this.parts.functions.names().filter((name) => !name.startsWith(overrideOf('')));
  }

  call(call: Call): ReturnType<FunctionCaller['call']> {
    const { minion, functions, answers, dice, context } = this.parts;
    const declared = functions.find(call.fun);
    if (!declared) throw new UnknownFunctionError(call.fun, this.names());
    bindArguments(declared, call.args, call.kwargs);
    const answer = answers.find(call, minion);
    if (answer !== undefined) return answer;
    if (declared !== PURE.find(call.fun) || !VOLATILE.find(call.fun)) throw new Unanswered(call);
    const question: Value = [call.fun, ...call.args, new Map(call.kwargs)];
    return andThen(VOLATILE.get(call.fun).invoke(call, context()), (fresh) =>
      dice.settle(repr(question), valueOf(fresh)),
    );
  }
}
