import { andThen, type Awaitable, type Dict, type Kwargs, type Value } from '@brine/core';
import type { Rendered, TopLevel, Variables } from '@brine/jinja';
import type { RenderOptions, RenderScope, TemplateSource } from '../contract';
import type { Dialects } from './dialect';
import { fullContext, saltGlobals } from './globals';
import { Imports } from './imports';

/** Renders the Jinja templates of one compile or one run. */
export class JinjaScope {
  private globals: ReadonlyMap<string, Value> | undefined;
  private forStates: Imports | undefined;
  private forFiles: Imports | undefined;

  constructor(
    private readonly dialects: Dialects,
    private readonly scope: RenderScope,
  ) {}

  render(source: TemplateSource, variables: Kwargs, options: RenderOptions): Awaitable<Rendered> {
    const { environment, template, request } = this.prepare(source, variables, options);
    const rendering = environment.render(template, request);
    // Jinja drops a template's last newline, and Salt adds one to whatever comes out.
    if (!source.text.endsWith('\n')) return rendering;
    return andThen(rendering, (rendered) => ({
      text: `${rendered.text}\n`,
      originOf: (offset) => rendered.originOf(Math.min(offset, rendered.text.length - 1)),
    }));
  }

  topLevelOf(source: TemplateSource, variables: Kwargs, options: RenderOptions): Awaitable<TopLevel> {
    const { environment, template, request } = this.prepare(source, variables, options);
    return environment.topLevelOf(template, request);
  }

  private prepare(source: TemplateSource, variables: Kwargs, { inherited, onImport }: RenderOptions) {
    const imports = this.importsFor(source);
    const { dialect } = imports;
    const request = {
      state: this.scope,
      variables,
      globals: this.globalsWith(variables),
      loader: imports.loaderFor(source, variables.get('tpldir'), onImport),
      draw: this.scope.draw,
      after: inherited,
    };
    return { environment: dialect.environment, template: dialect.parse(source.text, source.path), request };
  }

  private importsFor({ sls }: TemplateSource): Imports {
    const { settings, files, log } = this.scope;
    const imports = (jinjaEnv: Dict) =>
      new Imports(this.dialects.choose(jinjaEnv, settings.allowUndefined ?? false, log), files);
    return sls ? (this.forStates ??= imports(settings.jinjaSlsEnv)) : (this.forFiles ??= imports(settings.jinjaEnv));
  }

  /** In Salt the variables that a template starts with are globals too, so an import sees them without context. */
  private globalsWith(variables: ReadonlyMap<string, Value>): Variables {
    const globals = (this.globals ??= saltGlobals(this.scope));
    return {
      get(name) {
        if (variables.has(name)) return variables.get(name);
        return name === 'show_full_context' ? fullContext(variables) : globals.get(name);
      },
      keys: () => [...variables.keys(), ...globals.keys(), 'show_full_context'],
    };
  }
}
