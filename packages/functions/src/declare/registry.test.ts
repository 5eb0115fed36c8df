import { functionsOf, Returned } from './function';
import { callerOf, Registry, UnknownFunctionError } from './registry';

const define = (name, run, aliases) => functionsOf()({ name, aliases, summary: '', parameters: {}, run });
const call = (caller, fun) => caller.call({ fun, args: [], kwargs: new Map() });

test('a later declaration takes over a name, and aliases are names too', () => {
  const [first, second] = [define('a.one', () => 1, ['a.uno']), define('a.one', () => 2)];
  const registry = new Registry([first, second]);
  expect(registry.get('a.one')).toBe(second);
  expect(registry.get('a.uno')).toBe(first);
  expect(() => registry.get('a.onne')).toThrow("'a.onne' is not available; did you mean 'a.one'?");
});

test('a caller answers at once what it has, and hands on the rest', async () => {
  const host = callerOf(new Registry([define('host.name', () => Promise.resolve('web1'))]), () => undefined);
  const registry = new Registry([define('own.context', (_, context) => new Returned(context, 3))]);
  const caller = callerOf(registry, () => 'the context', host);
  expect(call(caller, 'own.context')).toBe('the context');
  await expect(call(caller, 'host.name')).resolves.toBe('web1');
  expect([caller.has('host.name'), caller.has('host.nme')]).toEqual([true, false]);
  expect(() => call(caller, 'host.nme')).toThrow(UnknownFunctionError);
});
