import { andThen, type Awaitable, type Value } from '@brine/core';
import type { ForStatement } from '../syntax/ast';
import { iterate } from '../values/iteration';
import { compileTarget } from './assignment';
import { compileCondition, ofOne } from './expressions';
import type { Execute, Frame, LoopControl } from './frame';
import { Loop } from './loop-variable';
import { compileBody } from './statements';
import type { Template } from './template';

export function compileFor(node: ForStatement, template: Template): Execute {
  const assign = compileTarget(node.target);
  const accepts = node.filter && compileCondition(node.filter);
  const body = compileBody(node.body, template);
  const otherwise = compileBody(node.otherwise, template);

  function enter(item: Value, frame: Frame): Frame {
    frame.render.site = node.at;
    frame.render.clock.check();
    const inner = frame.child();
    assign(item, inner);
    return inner;
  }

  function run(source: Value, frame: Frame, depth: number): Awaitable<LoopControl> {
    const loop = new Loop(iterate(source), {
      depth,
      accepts: accepts && ((item) => accepts(enter(item, frame))),
      recurse: node.recursive
        ? (children) => frame.render.captureWithin('loop called', () => run(children, frame, depth + 1))
        : undefined,
    });
    // Jinja runs `else` unless some pass reached the end of the body.
    let hasFinishedAPass = false;
    const afterPass = (control: LoopControl) => {
      hasFinishedAPass ||= control === undefined;
      return control === 'break' ? control : undefined;
    };
    const done = loop.forEach((item) => {
      const inner = enter(item, frame);
      inner.variables.set('loop', loop);
      return andThen(body(inner), afterPass);
    });
    return andThen(done, () => (hasFinishedAPass ? undefined : otherwise(frame.child())));
  }

  return ofOne(node.items.at, node.items, (source, frame) => run(source, frame, 0));
}
