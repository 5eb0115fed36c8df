import { defineHost, defineQuery, defineState, required, text } from '@brine/functions';
import type { Arguments, DeclaredStateFunction, HostContext, HostFunction, Parameters, Plan } from '@brine/functions';
import { applyNow } from '../file/edit';
import { act } from '../host/act';
import { currentOf, readGroup } from './group';
import { installParameters, isRegistered, name, path, planAuto, planInstall, planRemove, planSet } from './plans';

/** A state, and the function of the same name that carries its plan out at once. */
function both<const P extends Parameters>(
  declaration: { name: string; summary: string; parameters: P },
  plan: (args: Arguments<P>, context: HostContext) => Plan,
): [DeclaredStateFunction, HostFunction] {
  const run = async (args: Arguments<P>, context: HostContext): Promise<string> =>
    (await applyNow(plan(args, context), context)).comment;
  return [defineState({ ...declaration, plan }), defineHost({ ...declaration, run })];
}

const pairs = [
  both(
    { name: 'alternatives.install', summary: 'Registers a choice for an alternative.', parameters: installParameters },
    planInstall,
  ),
  both(
    { name: 'alternatives.remove', summary: 'Takes a choice out of an alternative.', parameters: { name, path } },
    planRemove,
  ),
  both(
    {
      name: 'alternatives.set',
      summary: 'Makes an alternative lead to one of its choices.',
      parameters: { name, path },
    },
    planSet,
  ),
  both(
    { name: 'alternatives.auto', summary: 'Lets the highest priority decide an alternative.', parameters: { name } },
    (args, context) => planAuto(args.name, context),
  ),
];

export const alternativesStates: readonly DeclaredStateFunction[] = pairs.map(([state]) => state);

export const alternativesFunctions: readonly HostFunction[] = [
  ...pairs.map(([, action]) => action),
  defineQuery({
    name: 'alternatives.show_current',
    summary: 'Returns the path that an alternative now leads to, or False when there is no such alternative.',
    parameters: { name: required(text, 'The name, such as editor.') },
    run: (args) => currentOf(args.name) ?? false,
  }),
  defineQuery({
    name: 'alternatives.show_link',
    summary: 'Returns the link of an alternative, or False when there is no such alternative.',
    parameters: { name },
    run: (args) => readGroup(args.name)?.link ?? false,
  }),
  defineQuery({
    name: 'alternatives.check_exists',
    summary: "Returns whether a path is one of an alternative's choices.",
    parameters: { name, path },
    run: isRegistered,
  }),
  defineQuery({
    name: 'alternatives.check_installed',
    summary: 'Returns whether an alternative now leads to a path.',
    parameters: { name, path },
    run: (args) => currentOf(args.name) === args.path,
  }),
  defineQuery({
    name: 'alternatives.display',
    summary: 'Returns what update-alternatives says of an alternative.',
    parameters: { name },
    run: async (args, context) =>
      (await act('update-alternatives', ['--display', args.name], context)).stdout.trimEnd(),
  }),
];
