import { andThen, BrineError, type Awaitable, type Kwargs, type Value } from '@brine/core';
import type { StatementOf } from '../syntax/ast';
import { bindArguments } from '../values/arguments';
import { TemplateFunction, TemplateObject } from '../values/objects';
import { ofOne } from './expressions';
import type { Execute, Frame, LoopControl, Page } from './frame';
import { findTemplate, notFound } from './imports';
import { Output } from './output';
import type { Block, Template } from './template';

/** The rest of the child still runs, for its assignments, but what it writes is thrown away. */
export function compileExtends({ at, template }: StatementOf<'extends'>, child: Template): Execute {
  return ofOne(at, template, (name, frame) => {
    const { page, render } = frame;
    if (frame !== page.top) throw new BrineError("'extends' must be at the top level of a template");
    if (page.renderParent) throw new BrineError('this template already extends another');
    const found = render.within('extended', () => findTemplate(name, child, render));
    return andThen(found, (loaded) => {
      const parent = (loaded ?? notFound(name)).template;
      const { output } = render;
      render.output = new Output();
      page.inheritFrom(parent);
      page.renderParent = () => {
        render.output = output;
        render.site = at;
        return render.within('extended', () => page.run(parent));
      };
      return undefined;
    });
  });
}

export function compileBlock({ at, name, scoped }: StatementOf<'block'>): Execute {
  return (frame) => {
    const { page, render } = frame;
    if (page.renderParent) return undefined;
    render.site = at;
    const blocks = page.blocksNamed(name);
    if (blocks[0]?.required) throw new BrineError(`the required block '${name}' is not defined by any child`);
    return render.within(`block '${name}' rendered`, () => runBlock(blocks, scoped ? frame : page.top));
  };
}

/** Runs the first of `blocks`; the rest are its `super`. */
function runBlock([block, ...overridden]: readonly Block[], outer: Frame): Awaitable<LoopControl> {
  const frame = outer.child();
  frame.variables.set('super', referTo(overridden, outer));
  return block?.execute(frame);
}

function referTo(blocks: readonly Block[], outer: Frame): Value {
  const [block] = blocks;
  if (block) return new BlockReference(block.name, blocks, outer);
  return outer.render.missing(() => 'no parent template has a block of this name');
}

class BlockReference extends TemplateFunction {
  readonly typeName = 'block';

  constructor(
    private readonly name: string,
    private readonly blocks: readonly Block[],
    private readonly outer: Frame,
  ) {
    super();
  }

  override call(args: readonly Value[], kwargs: Kwargs): Awaitable<string> {
    const { name, blocks, outer } = this;
    bindArguments(name, [], args, kwargs);
    const output = outer.render.captureWithin(`block '${name}' called`, () => runBlock(blocks, outer));
    return andThen(output, ({ text }) => text);
  }

  override attribute(name: string): Value | undefined {
    return name === 'super' ? referTo(this.blocks.slice(1), this.outer) : undefined;
  }
}

/** `self`, whose attributes render the template's blocks again. */
export class TemplateBlocks extends TemplateObject {
  readonly typeName = 'template';

  constructor(private readonly page: Page) {
    super();
  }

  override attribute(name: string): Value | undefined {
    const blocks = this.page.blocksNamed(name);
    return blocks.length > 0 ? referTo(blocks, this.page.top) : undefined;
  }
}
