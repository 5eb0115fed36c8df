import { andThen, BrineError, isList, repr, type Awaitable, type Value } from '@brine/core';
import type { LoadedTemplate, Variables } from '../extension';
import type { StatementOf } from '../syntax/ast';
import { wrongType } from '../values/arguments';
import { Undefined } from '../values/undefined';
import { chain, ofOne } from './expressions';
import { layered, Page, type Execute } from './frame';
import { Module } from './module';
import type { Step } from './output';
import type { Render } from './render';
import { firstResult } from './sequencing';
import type { Template } from './template';

export function compileInclude(node: StatementOf<'include'>, importer: Template): Execute {
  const { at, template, withContext, ignoreMissing } = node;
  return ofOne(at, template, (name, frame) => {
    const { render } = frame;
    return render.within('included', (step) =>
      andThen(findTemplate(name, importer, render), (loaded) => {
        if (!loaded && ignoreMissing) return undefined;
        const page = pageFor(loaded ?? notFound(name), withContext ? frame : undefined, render);
        return andThen(
          render.capture(() => page.run(), step),
          (inner) => {
            render.site = at;
            render.output.write(inner.text, { site: at, isLiteral: false, inner });
            return undefined;
          },
        );
      }),
    );
  });
}

export function compileImport(node: StatementOf<'import'>, importer: Template): Execute {
  return chain(compileModule(node, importer), (module, frame) => {
    frame.assignImported(node.alias, module);
    return undefined;
  });
}

export function compileFrom(node: StatementOf<'from'>, importer: Template): Execute {
  return chain(compileModule(node, importer), (module, frame) => {
    for (const { name, alias } of node.names) {
      const value = module.attribute(name);
      frame.assignImported(
        alias,
        value === undefined ? frame.render.missing(() => module.describeMissing(name)) : value,
      );
    }
    return undefined;
  });
}

export function compileImportTag(node: StatementOf<'importTag'>, importer: Template): Execute {
  const convert = chain(compileModule(node, importer), ({ output }, { render }) =>
    render.within('imported', () => render.clock.waitFor(render.operations.convert(node.tag, output))),
  );
  return chain(convert, (value, frame) => {
    frame.assign(node.alias, value);
    return undefined;
  });
}

function compileModule(
  { at, template, withContext }: StatementOf<'import' | 'from' | 'importTag'>,
  importer: Template,
) {
  return ofOne(at, template, (name, frame) => {
    const { render } = frame;
    return render.within('imported', (step) =>
      andThen(findTemplate(name, importer, render), (found) => {
        const loaded = found ?? notFound(name);
        return withContext ? runModule(loaded, frame.snapshot(), render, step) : sharedModule(loaded, render, step);
      }),
    );
  });
}

/** Importers without context share one module, and see each other's changes to its lists and mappings. */
function sharedModule(loaded: LoadedTemplate, render: Render, step: Step): Awaitable<Module> {
  return (
    render.modules.get(loaded.template) ??
    andThen(runModule(loaded, undefined, render, step), (module) => {
      render.modules.set(loaded.template, module);
      return module;
    })
  );
}

function runModule(loaded: LoadedTemplate, context: Variables | undefined, render: Render, step: Step) {
  const page = pageFor(loaded, context, render);
  const output = render.capture(() => page.run(), step);
  return andThen(output, (finished) => new Module(loaded.template.file, page, finished));
}

function pageFor({ template, globals }: LoadedTemplate, context: Variables | undefined, render: Render): Page {
  if (!context) return new Page(render, template, layered(globals, render.globals));
  return new Page(render, template, globals ? layered(context, globals) : context);
}

/** The template of that name, or the first that exists of a list of names. */
export function findTemplate(name: Value, importer: Template, render: Render): Awaitable<LoadedTemplate | undefined> {
  const candidates = isList(name) ? name.filter((candidate) => !(candidate instanceof Undefined)) : [name];
  return firstResult(candidates, (candidate) => {
    if (typeof candidate !== 'string') throw wrongType('the name of a template', candidate);
    return render.clock.waitFor(render.loader?.(candidate, importer));
  });
}

export function notFound(name: Value): never {
  throw new BrineError(`${isList(name) ? 'found none of the templates' : 'cannot find the template'} ${repr(name)}`);
}
