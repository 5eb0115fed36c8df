import { didYouMean, str, type FunctionCaller, type Value } from '@brine/core';
import { Callable, TemplateObject } from '@brine/jinja';
import { blamingUndefined } from './undefined';

/** The `salt` of templates: `salt['a.b']` is a function, and `salt.a` the module that holds it. */
export class SaltObject extends TemplateObject {
  readonly typeName = 'salt';
  private readonly members = new Map<string, Value>();
  private modules: ReadonlySet<string> | undefined;

  constructor(private readonly functions: FunctionCaller) {
    super();
  }

  override item(key: Value): Value | undefined {
    if (typeof key !== 'string') return undefined;
    const member = this.members.get(key) ?? (key.includes('.') ? this.functionNamed(key) : this.moduleNamed(key));
    if (member !== undefined) this.members.set(key, member);
    return member;
  }

  override attribute(name: string): Value | undefined {
    if (name === 'keys') return new Callable(name, () => [...this.items()]);
    if (name !== 'get') return this.item(name);
    return new Callable(name, ([key = null, fallback = null]) => this.item(key) ?? fallback);
  }

  override contains(key: Value): boolean {
    return typeof key === 'string' && this.functions.has(key);
  }

  override items(): readonly Value[] {
    return [...this.functions.names()].sort();
  }

  override describeMissing(key: Value): string {
    const name = str(key);
    if (name.includes('.')) return `there is no function '${name}'${didYouMean(name, this.functions.names())}`;
    return `there is no module '${name}'${didYouMean(name, this.moduleNames())}`;
  }

  private functionNamed(fun: string): Value | undefined {
    if (!this.functions.has(fun)) return undefined;
    return new Callable(fun, (args, kwargs) =>
      blamingUndefined([...args, ...kwargs.values()], () => this.functions.call({ fun, args, kwargs })),
    );
  }

  private moduleNamed(name: string): Value | undefined {
    return this.moduleNames().has(name) ? new SaltModule(name, this) : undefined;
  }

  private moduleNames(): ReadonlySet<string> {
    return (this.modules ??= new Set(Array.from(this.functions.names(), (fun) => fun.slice(0, fun.indexOf('.')))));
  }
}

class SaltModule extends TemplateObject {
  readonly typeName = 'module';

  constructor(
    private readonly name: string,
    private readonly salt: SaltObject,
  ) {
    super();
  }

  override attribute(name: string): Value | undefined {
    return this.salt.item(`${this.name}.${name}`);
  }

  override describeMissing(key: Value): string {
    return this.salt.describeMissing(`${this.name}.${str(key)}`);
  }
}
