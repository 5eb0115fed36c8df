import { BrineError, type Awaitable, type Value } from '@brine/core';
import { Callable, Environment, type EnvironmentOptions, type Rendered } from './index';

export interface Setup extends EnvironmentOptions<undefined> {
  readonly files?: Readonly<Record<string, string>>;
  readonly variables?: Readonly<Record<string, Value>>;
  /** Makes the loader and the global `ask(x)`, which gives `x` back, answer with promises. */
  readonly slow?: boolean;
}

/** For tests: renders `text` as the file `main`. */
export function start(text: string, setup: Setup = {}): Awaitable<Rendered> {
  const environment = new Environment(setup);
  const answer = <T>(value: T) => (setup.slow ? Promise.resolve(value) : value);
  const files = new Map(
    Object.entries(setup.files ?? {}).map(([name, source]) => [name, { template: environment.parse(source, name) }]),
  );
  return environment.render(environment.parse(text, 'main'), {
    state: undefined,
    globals: new Map([['ask', new Callable('ask', ([value = null]) => answer(value))]]),
    variables: new Map(Object.entries(setup.variables ?? {})),
    loader: (name) => answer(files.get(name)),
  });
}

/** The text of a render that must not suspend. */
export function render(text: string, setup?: Setup): string {
  const result = start(text, setup);
  if (result instanceof Promise) throw new Error('the render suspended');
  return result.text;
}

export async function failure(text: string, setup?: Setup): Promise<BrineError> {
  try {
    await start(text, setup);
  } catch (error) {
    if (error instanceof BrineError) return error;
    throw error;
  }
  throw new Error('the render succeeded');
}
