import { BrineError, dict, str, type Dict, type Kwargs, type Value } from '@brine/core';
import { bindArguments, Callable } from '@brine/jinja';
import type { RenderScope } from '../contract';
import { asEntries } from './filters/arguments';
import { OrderedDict } from './key-order';
import { SaltObject } from './salt-object';

/** The names that Salt gives every Jinja template, beside its variables. */
export function saltGlobals({ functions }: RenderScope): Map<string, Value> {
  const callables = [
    new Callable('raise', (args, kwargs) => {
      const [message = null] = bindArguments('raise', ['msg'], args, kwargs);
      throw new BrineError(str(message));
    }),
    new Callable('odict', (args, kwargs) => {
      const [entries = []] = bindArguments('odict', ['entries?'], args, new Map());
      return new OrderedDict([...asEntries(entries), ...kwargs]);
    }),
    new Callable('ifelse', (args, kwargs) => {
      if (args.length % 2 === 0) throw new BrineError('ifelse takes pairs of a target and a value, and then a default');
      return args.length === 1 ? (args[0] ?? null) : functions.call(asFilterBy(args, kwargs));
    }),
  ];
  return new Map<string, Value>([
    ['salt', new SaltObject(functions)],
    ['proxy', dict()],
    ...callables.map((callable) => [callable.name, callable] as const),
  ]);
}

export function fullContext(variables: Kwargs): Value {
  return new Callable('show_full_context', () => new Map(variables));
}

function asFilterBy(args: readonly Value[], kwargs: Kwargs) {
  const otherwise = 'SALT_IFELSE_FUNCTION_DEFAULT';
  const lookup: Dict = new Map();
  for (let index = 0; index + 1 < args.length; index += 2) {
    const [target = null, value = null] = args.slice(index, index + 2);
    if (target !== false) lookup.set(target === true ? '*' : target, value);
  }
  lookup.set(otherwise, args.at(-1) ?? null);
  return { fun: 'match.filter_by', args: [lookup], kwargs: new Map([...kwargs, ['default', otherwise]]) };
}
