import { dirname } from 'node:path';
import { BrineError, dict, type Dict } from '@brine/core';
import { alreadyRight, cannot, integer, required } from '@brine/functions';
import type { Arguments, ChangePlan, HostContext, Plan, Resource } from '@brine/functions';
import { act, missingPrograms } from '../host/act';
import { targetAt } from '../host/paths';
import { shaped } from '../host/word';
import { onceThere } from '../plans';
import { currentOf, readGroup } from './group';

const PROGRAM = 'update-alternatives';
const absolute = shaped('an absolute path', /^\/[^\0\r\n]+$/);

export const name = required(shaped('a name with no slash or space', /^\w[^\s/]*$/), 'The name, such as editor.');
export const path = required(absolute, 'The choice, such as /usr/bin/vim.basic.');
export const installParameters = {
  name,
  link: required(absolute, 'The link that people use, such as /usr/bin/editor.'),
  path,
  priority: required(integer, 'In auto mode the highest is chosen. A choice that is registered keeps its own.'),
};

export type Choice = Arguments<{ name: typeof name; path: typeof path }>;

interface Change {
  readonly args: readonly string[];
  /** Completes "would be" and "was". */
  readonly done: string;
  readonly changes: () => Dict;
  readonly predicted?: Dict;
  readonly isDone: () => boolean;
}

function planChange({ args, done, changes, predicted = changes(), isDone }: Change, context: HostContext): ChangePlan {
  return {
    kind: 'change',
    comment: `The alternative would be ${done}`,
    changes: predicted,
    async apply() {
      await act(PROGRAM, args, context);
      if (!isDone()) throw new BrineError(`${PROGRAM} succeeded, but changed nothing`);
      return { result: true, comment: `The alternative was ${done}`, changes: changes() };
    },
  };
}

export function isRegistered(choice: Choice): boolean {
  return readGroup(choice.name)?.priorities.has(choice.path) === true;
}

function unlessRegistered(choice: Choice): Resource[] {
  return isRegistered(choice) ? [] : [{ kind: 'alternative', name: `${choice.path} for ${choice.name}` }];
}

/** The choice that auto mode makes. The present one wins a tie. */
function bestOf(group: string, without?: string): string {
  const current = currentOf(group);
  const choices = [...(readGroup(group)?.priorities ?? [])].filter(([each]) => each !== without && targetAt(each));
  choices.sort(([a, first], [b, second]) => second - first || Number(b === current) - Number(a === current));
  return choices[0]?.[0] ?? '';
}

export function planInstall(args: Arguments<typeof installParameters>, context: HostContext): Plan {
  if (isRegistered(args)) return alreadyRight(`Alternative ${args.path} for ${args.name} is already registered`);
  if (args.link === args.path) return cannot(`${args.link} cannot be both the link and the path`);
  const missing: Resource[] = missingPrograms(PROGRAM);
  // Red Hat's program registers a path that does not exist yet, and Debian's refuses.
  if (!targetAt(args.path) && context.grains.get('os_family') !== 'RedHat')
    missing.push({ kind: 'path', name: args.path });
  if (!targetAt(dirname(args.link))) missing.push({ kind: 'directory', name: dirname(args.link) });
  const change = {
    args: ['--install', args.link, args.name, args.path, String(args.priority)],
    done: `registered: ${args.path} for ${args.name}`,
    changes: () => dict({ ...args }),
    isDone: () => isRegistered(args),
  };
  const creates: Resource[] = [
    ...unlessRegistered(args),
    { kind: 'alternative', name: args.name },
    { kind: 'file', name: args.link },
  ];
  return onceThere(missing, { ...planChange(change, context), creates });
}

export function planRemove(choice: Choice, context: HostContext): Plan {
  if (!isRegistered(choice)) return alreadyRight(`Alternative ${choice.path} for ${choice.name} is not registered`);
  const current = currentOf(choice.name) ?? '';
  const change = {
    args: ['--remove', choice.name, choice.path],
    done: `removed: ${choice.path} for ${choice.name}`,
    predicted: dict({ path: current === choice.path ? bestOf(choice.name, choice.path) : current }),
    changes: () => dict({ path: currentOf(choice.name) ?? '' }),
    isDone: () => !isRegistered(choice),
  };
  return planChange(change, context);
}

export function planSet(choice: Choice, context: HostContext): Plan {
  const isDone = (): boolean => currentOf(choice.name) === choice.path;
  if (isDone()) return alreadyRight(`Alternative for ${choice.name} already set to ${choice.path}`);
  const args = ['--set', choice.name, choice.path];
  const change = {
    args,
    done: `set: ${choice.path} for ${choice.name}`,
    changes: () => dict({ path: choice.path }),
    isDone,
  };
  return onceThere(unlessRegistered(choice), planChange(change, context));
}

export function planAuto(group: string, context: HostContext): Plan {
  const isDone = (): boolean => readGroup(group)?.isAuto === true;
  if (isDone()) return alreadyRight(`${group} already in auto mode`);
  const change = {
    args: ['--auto', group],
    done: `put in auto mode: ${group}`,
    predicted: dict({ result: bestOf(group) || null }),
    changes: () => dict({ result: currentOf(group) ?? '' }),
    isDone,
  };
  return onceThere(readGroup(group) ? [] : [{ kind: 'alternative', name: group }], planChange(change, context));
}
