import { BrineError, deepCopy, describeError, didYouMean, equals, isDict, isList, str, typeName } from '@brine/core';
import type { Call, Dict, Value } from '@brine/core';
import { parseYamlDocument, placeAt } from '@brine/formats';
import { compileTarget, parseTarget, typeOfTarget, type Matcher } from '@brine/target';
import type { Minion } from './minions';
import { readNamedFile } from './text-file';

const KEYS = ['fun', 'args', 'kwargs', 'minions', 'return'];

interface Answer {
  readonly fun: string;
  /** Left out, these match any. */
  readonly args: Value[] | undefined;
  readonly kwargs: Dict | undefined;
  readonly isFor: Matcher | undefined;
  readonly value: Value;
}

type Fault = (message: string, key?: Value) => BrineError;

/** What the operator says that hosts would answer. Of several entries that fit a call, the first is used. */
export class Answers {
  readonly #byFunction = new Map<string, Answer[]>();

  constructor(answers: readonly Answer[] = []) {
    for (const answer of answers) {
      const others = this.#byFunction.get(answer.fun) ?? [];
      this.#byFunction.set(answer.fun, others);
      others.push(answer);
    }
  }

  static read(path: string, nodegroups: Dict): Answers {
    const text = readNamedFile(path, 'the answers file');
    const document = parseYamlDocument(text, path);
    const entries = document.value ?? [];
    const example = "such as '- {fun: cmd.run, args: [hostname], return: web1}'";
    if (!isList(entries))
      throw new BrineError(`${path} must be a list of answers, ${example}, not a ${typeName(entries)}`);
    return new Answers(
      entries.map((entry, index) => {
        const fault: Fault = (message, key) => {
          const own = key !== undefined && isDict(entry) ? document.offsetOf(entry, key) : undefined;
          return new BrineError(message, { place: placeAt(text, own ?? document.offsetOf(entries, index) ?? 0, path) });
        };
        if (!isDict(entry)) throw fault(`an answer must be a mapping, ${example}`);
        return readAnswer(entry, nodegroups, fault);
      }),
    );
  }

  /** A copy, since a template may change it in place. */
  find({ fun, args, kwargs }: Call, minion: Minion): Value | undefined {
    const found = this.#byFunction.get(fun)?.find((answer) => {
      if (answer.args && !equals(answer.args, [...args])) return false;
      if ([...(answer.kwargs ?? [])].some(([name, value]) => !equals(value, kwargs.get(str(name)) ?? null)))
        return false;
      return !answer.isFor || answer.isFor(minion) === true;
    });
    return found && deepCopy(found.value);
  }
}

function readAnswer(entry: Dict, nodegroups: Dict, fault: Fault): Answer {
  for (const key of entry.keys()) {
    if (KEYS.includes(str(key))) continue;
    throw fault(
      `an answer has no key '${str(key)}'${didYouMean(str(key), KEYS) || `; it has ${KEYS.join(', ')}`}`,
      key,
    );
  }
  const [fun, args, kwargs, target, value] = KEYS.map((key) => entry.get(key));
  if (typeof fun !== 'string' || !fun.includes('.'))
    throw fault("an answer needs 'fun', a name such as cmd.run", 'fun');
  if (value === undefined) throw fault(`this answer to ${fun} needs 'return'`);
  if (kwargs !== undefined && !isDict(kwargs)) throw fault("'kwargs' must be a mapping", 'kwargs');
  const listed = args === undefined || isList(args) ? args : [args];
  try {
    return {
      fun,
      args: listed,
      kwargs,
      value,
      isFor: target === undefined ? undefined : matcherOf(target, nodegroups),
    };
  } catch (error) {
    throw fault(`'minions' must be a target: ${describeError(error)}`, 'minions');
  }
}

function matcherOf(written: Value, nodegroups: Dict): Matcher {
  const expression = isList(written) ? written.map(str) : str(written);
  return compileTarget(parseTarget(expression, { type: typeOfTarget(expression), nodegroups }));
}
