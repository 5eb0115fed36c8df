import { andThen, type Awaitable, type Value } from '@brine/core';
import type { Site } from '../source';
import type { Application, Body, Statement, StatementOf } from '../syntax/ast';
import { escapedText, safeIf } from '../values/markup';
import { toText } from '../values/printing';
import { compileTarget } from './assignment';
import { compileCall, compileFilter, type Transform } from './calls';
import { chain, compileAll, compileCondition, compileExpression } from './expressions';
import type { Evaluate, Execute, Frame, LoopControl } from './frame';
import { compileFrom, compileImport, compileImportTag, compileInclude } from './imports';
import { compileBlock, compileExtends } from './inheritance';
import { compileFor } from './loops';
import { compileMacro } from './macros';
import type { Output } from './output';
import { firstResult } from './sequencing';
import type { Template } from './template';

/** `template` is the one that holds the body, from which its imports are resolved. */
export function compileBody(body: Body, template: Template): Execute {
  const statements = body.map((statement) => compileStatement(statement, template));
  const [only] = statements;
  if (only && statements.length === 1) return only;
  return (frame) => firstResult(statements, (execute) => execute(frame));
}

function compileStatement(node: Statement, template: Template): Execute {
  switch (node.type) {
    case 'text':
      return compileText(node);
    case 'print':
      return printing(node.value.at, compileExpression(node.value));
    case 'do':
      return chain(compileExpression(node.value), () => undefined);
    case 'if':
      return compileIf(node, template);
    case 'for':
      return compileFor(node, template);
    case 'break':
    case 'continue':
      return () => node.type;
    case 'set':
      return chain(compileExpression(node.value), compileTarget(node.target));
    case 'setBlock':
      return compileFiltered(node, template, compileTarget(node.target));
    case 'filterBlock':
      return compileFiltered(node, template, (value, { render }, inner) => {
        render.output.write(toText(value), { site: node.at, isLiteral: false, inner });
      });
    case 'with':
      return compileWith(node, template);
    case 'autoescape':
      return compileAutoescape(node, template);
    case 'macro':
      return chain(
        compileMacro(node.macro, template),
        compileTarget({ type: 'name', at: node.at, name: node.macro.name }),
      );
    case 'callBlock':
      return printing(node.at, compileCall(node.call, compileMacro(node.caller, template)));
    case 'include':
      return compileInclude(node, template);
    case 'import':
      return compileImport(node, template);
    case 'from':
      return compileFrom(node, template);
    case 'extends':
      return compileExtends(node, template);
    case 'block':
      return compileBlock(node);
    case 'importTag':
      return compileImportTag(node, template);
    case 'captureTag':
      return compileCaptureTag(node, template);
    case 'sectionTag':
      return compileBody(node.body, template);
  }
}

function compileText({ at, text }: StatementOf<'text'>): Execute {
  const writer = { site: at, isLiteral: true, inner: undefined };
  return ({ render }) => {
    render.site = at;
    render.output.write(text, writer);
    return undefined;
  };
}

function printing(site: Site, evaluate: Evaluate): Execute {
  const writer = { site, isLiteral: false, inner: undefined };
  const print = chain(evaluate, (value, { render, autoescape }) => {
    render.site = site;
    const inner = render.lastCapture;
    render.output.write(
      autoescape ? escapedText(value) : toText(value),
      inner ? { site, isLiteral: false, inner } : writer,
    );
    return undefined;
  });
  return (frame) => {
    frame.render.lastCapture = undefined;
    return print(frame);
  };
}

function compileIf({ branches, otherwise }: StatementOf<'if'>, template: Template): Execute {
  return branches.reduceRight(
    (whenFalse, { test, body }) => {
      const whenTrue = compileBody(body, template);
      return chain(compileCondition(test), (holds, frame) => (holds ? whenTrue(frame) : whenFalse(frame)));
    },
    compileBody(otherwise, template),
  );
}

/** Renders a body to text, passes that through filters and hands it to `use`. A `break` in the body drops the text. */
function compileFiltered(
  { body, filters }: StatementOf<'setBlock' | 'filterBlock'>,
  template: Template,
  use: (value: Value, frame: Frame, captured: Output) => void,
): Execute {
  const execute = compileBody(body, template);
  const transform = compilePipeline(filters);
  return (frame) => {
    const inner = frame.child();
    let control: LoopControl;
    const captured = frame.render.capture(() => andThen(execute(inner), (result) => (control = result)));
    return andThen(captured, (output): Awaitable<LoopControl> => {
      if (control) return control;
      return andThen(transform(safeIf(frame.autoescape, output.text), inner), (value) => {
        use(value, frame, output);
        return undefined;
      });
    });
  };
}

function compilePipeline(filters: readonly Application[]): Transform {
  return filters.map(compileFilter).reduce<Transform>(
    (before, filter) => (text, frame) => andThen(before(text, frame), (value) => filter(value, frame)),
    (text) => text,
  );
}

function compileWith({ bindings, body }: StatementOf<'with'>, template: Template): Execute {
  const assignments = bindings.map(({ target }) => compileTarget(target));
  const execute = compileBody(body, template);
  return chain(compileAll(bindings.map(({ value }) => value)), (values, frame) => {
    const inner = frame.child();
    assignments.forEach((assign, index) => assign(values[index] ?? null, inner));
    return execute(inner);
  });
}

function compileAutoescape({ enabled, body }: StatementOf<'autoescape'>, template: Template): Execute {
  const execute = compileBody(body, template);
  return chain(compileCondition(enabled), (isEnabled, frame) => {
    const inner = frame.child();
    inner.autoescape = isEnabled;
    return execute(inner);
  });
}

function compileCaptureTag({ at, tag, target, body }: StatementOf<'captureTag'>, template: Template): Execute {
  const execute = compileBody(body, template);
  const convert = chain(
    (frame) => frame.render.capture(() => execute(frame.child())),
    (output, { render }) => {
      render.site = at;
      return render.clock.waitFor(render.operations.convert(tag, output));
    },
  );
  return chain(convert, compileTarget(target));
}
