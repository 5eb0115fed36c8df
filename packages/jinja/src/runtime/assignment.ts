import { BrineError, typeName, type Value } from '@brine/core';
import type { Target } from '../syntax/ast';
import { iterate } from '../values/iteration';
import { Namespace } from '../values/namespace';
import type { Frame } from './frame';

export type Assign = (value: Value, frame: Frame) => undefined;

export function compileTarget(target: Target): Assign {
  if (target.type === 'name') {
    const { name } = target;
    return (value, frame) => {
      frame.assign(name, value);
    };
  }
  return target.type === 'field' ? compileField(target) : compileUnpacking(target);
}

function compileField({ at, namespace, name }: Target & { type: 'field' }): Assign {
  return (value, frame) => {
    frame.render.site = at;
    const holder = frame.get(namespace);
    if (!(holder instanceof Namespace)) {
      const actual = holder === undefined ? 'undefined' : `of type ${typeName(holder)}`;
      throw new BrineError(`only a namespace() can have an attribute assigned, and '${namespace}' is ${actual}`);
    }
    holder.fields.set(name, value);
  };
}

function compileUnpacking({ at, targets }: Target & { type: 'unpack' }): Assign {
  const parts = targets.map(compileTarget);
  return (value, frame) => {
    frame.render.site = at;
    const items = iterate(value);
    if (items.length !== parts.length) {
      throw new BrineError(`cannot unpack ${items.length} value(s) into ${parts.length} names`);
    }
    parts.forEach((assign, index) => assign(items[index] ?? null, frame));
  };
}
