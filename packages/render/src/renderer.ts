import { andThen, type Awaitable, type Kwargs, type Value } from '@brine/core';
import type { Rendered, TopLevel } from '@brine/jinja';
import type { RenderedData, RenderOptions, RenderScope, Templates, TemplateSource } from './contract';
import { readDecrypting } from './decrypting';
import type { HandlebarsEngine } from './handlebars/engine';
import { Dialects } from './jinja/dialect';
import { keepingKeyOrder } from './jinja/key-order';
import { JinjaScope } from './jinja/scope';
import { checkTemplateSize } from './limits';
import { engineNamed, pipelineOf, type Engine } from './pipeline';
import { readData, unplaced, verbatim } from './rendered-text';
import { variablesOf } from './variables';

/** Turns templates into text and data. It lives long, and keeps only parsed templates from one scope to the next. */
export class Renderer {
  private readonly dialects = new Dialects();
  private handlebars: Awaitable<HandlebarsEngine> | undefined;

  /** A scope reads each imported file once, so make a new one for each compile or run. */
  within(scope: RenderScope): Templates {
    return new ScopedTemplates(scope, new JinjaScope(this.dialects, scope), () => this.loadHandlebars());
  }

  /** Most trees have no Handlebars, and should not pay for loading it. */
  private loadHandlebars(): Awaitable<HandlebarsEngine> {
    return (this.handlebars ??= import('./handlebars/engine').then(
      (loaded) => (this.handlebars = new loaded.HandlebarsEngine()),
    ));
  }
}

class ScopedTemplates implements Templates {
  constructor(
    private readonly scope: RenderScope,
    private readonly jinja: JinjaScope,
    private readonly handlebars: () => Awaitable<HandlebarsEngine>,
  ) {}

  renderData(source: TemplateSource, options: RenderOptions = {}): Awaitable<RenderedData> {
    const { text, path, sls = '' } = source;
    checkTemplateSize(path, Buffer.byteLength(text));
    const { settings, decrypter } = this.scope;
    const pipeline = pipelineOf(source, options.defaultPipeline ?? settings.renderer);
    const { engine, textCiphers, format, dataCiphers } = pipeline;
    if (options.isFromRoots) decrypter?.noteFile(text);
    const rendering = engine ? this.run(engine, { ...source, sls }, options) : verbatim(text, path);
    return andThen(rendering, (rendered) => {
      options.onText?.(rendered.text);
      decrypter?.noteRendered(rendered.text);
      if (textCiphers.length + dataCiphers.length > 0) return readDecrypting(pipeline, rendered, path, decrypter);
      return format ? readData(format, rendered, path) : unplaced(withLineEndsOf(text, rendered.text));
    });
  }

  topLevelOf(source: TemplateSource, options: RenderOptions = {}): Awaitable<TopLevel | undefined> {
    const { engine } = pipelineOf(source, options.defaultPipeline ?? this.scope.settings.renderer);
    const { inherited } = options;
    // Handlebars sets nothing, but a function that it calls may change what later files see.
    if (engine !== 'jinja') return engine ? andThen(this.run(engine, source, options), () => inherited) : inherited;
    return andThen(this.jinja.topLevelOf(source, variablesOf(this.scope, source, options), options), (own) => ({
      ...own,
      variables: new Map([...(inherited?.variables ?? []), ...own.variables]),
    }));
  }

  renderText(engine: string, source: TemplateSource, variables?: Kwargs): Awaitable<string> {
    checkTemplateSize(source.path, Buffer.byteLength(source.text));
    const context = new Map<string, Value>();
    variables?.forEach((value, name) => context.set(name, keepingKeyOrder(value)));
    return andThen(this.run(engineNamed(engine), source, { variables: context }), ({ text }) => text);
  }

  private run(engine: Engine, source: TemplateSource, options: RenderOptions): Awaitable<Rendered> {
    const { log, functions } = this.scope;
    const variables = variablesOf(this.scope, source, options);
    const rendering =
      engine === 'jinja'
        ? this.jinja.render(source, variables, options)
        : andThen(this.handlebars(), (handlebars) => handlebars.render(source, variables, functions));
    if (!log.isLevelEnabled('debug')) return rendering;
    return andThen(rendering, (rendered) => {
      log.debug(`Rendered data from file: ${source.path}:\n${rendered.text}`);
      return rendered;
    });
  }
}

/** In Salt a pipeline that ends in text gives a CRLF file its line ends back. A file template never gets them back. */
function withLineEndsOf(source: string, text: string): string {
  return source.includes('\r\n') && !text.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
}
