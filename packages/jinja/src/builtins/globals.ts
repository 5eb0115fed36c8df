import { BrineError, isTruthy, tuple, type Kwargs, type Value } from '@brine/core';
import type { Draw, Variables } from '../extension';
import { fromKeys, update } from '../methods/dict';
import { asInteger, bindArguments } from '../values/arguments';
import { Namespace } from '../values/namespace';
import { Callable, TemplateObject } from '../values/objects';
import { Range } from '../values/range';
import { lipsum } from './lipsum';

export function builtinGlobals(draw: Draw): Variables {
  const functions = [
    new DictType(),
    new Callable('range', range),
    new Callable('namespace', (args, kwargs) => new Namespace(update(new Map(), args, kwargs))),
    new Callable('cycler', (items) => new Cycler(items)),
    new Callable('joiner', joiner),
    new Callable('lipsum', (args, kwargs) => {
      const [count = 5, html = true, min = 20, max = 100] = bindArguments('lipsum', LIPSUM_PARAMETERS, args, kwargs);
      return draw(() => lipsum(asInteger(count), isTruthy(html), asInteger(min), asInteger(max)));
    }),
  ];
  return new Map(functions.map((callable) => [callable.name, callable]));
}

const LIPSUM_PARAMETERS = ['n?', 'html?', 'min?', 'max?'];

function range(args: readonly Value[], kwargs: Kwargs): Range {
  const [first, second, step = 1] = bindArguments('range', ['start', 'stop?', 'step?'], args, kwargs);
  if (second === undefined) return new Range(0, asInteger(first), 1);
  return new Range(asInteger(first), asInteger(second), asInteger(step));
}

function joiner(args: readonly Value[], kwargs: Kwargs): Callable {
  const [separator = ', '] = bindArguments('joiner', ['sep?'], args, kwargs);
  let calls = 0;
  return new Callable('joiner', () => (calls++ === 0 ? '' : separator));
}

class DictType extends Callable {
  constructor() {
    super('dict', (args, kwargs) => update(new Map(), args, kwargs));
  }

  override attribute(name: string): Value | undefined {
    if (name !== 'fromkeys') return undefined;
    return new Callable(name, (args, kwargs) => fromKeys(bindArguments(name, ['keys', 'value?'], args, kwargs)));
  }
}

class Cycler extends TemplateObject {
  readonly typeName = 'cycler';
  private position = 0;

  constructor(private readonly choices: readonly Value[]) {
    super();
    if (choices.length === 0) throw new BrineError('cycler needs at least one item');
  }

  override attribute(name: string): Value | undefined {
    if (name === 'current') return this.choices[this.position];
    if (name === 'items') return tuple(this.choices);
    if (name === 'pos') return this.position;
    if (name === 'next') return new Callable(name, () => this.next());
    return name === 'reset' ? new Callable(name, () => this.reset()) : undefined;
  }

  override names(): string[] {
    return ['current', 'items', 'pos', 'next', 'reset'];
  }

  private next(): Value {
    const current = this.choices[this.position] ?? null;
    this.position = (this.position + 1) % this.choices.length;
    return current;
  }

  private reset(): null {
    this.position = 0;
    return null;
  }
}
