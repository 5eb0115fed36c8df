import { BrineError, isDict, isList, str, type CompileGoal } from '@brine/core';
import { flag, optional, required, Returned } from '@brine/functions';
import { defineMinionQuery, type MinionContext } from '../../context';
import { compileParameters, nameList, REFUSED, type CompileArguments, type Subject } from './arguments';
import { compile, compileFailure, requestFor } from './compile';
import { RunTransforms } from './transforms';

const ofTop = { parameters: compileParameters, refuses: REFUSED };
const ofSls = { parameters: { mods: required(nameList, 'The SLS files.'), ...compileParameters }, refuses: REFUSED };

const transforms = optional(flag, 'Whether to show the states after the catalog transforms, or before them.', true);
const lowGoal = (args: { transforms: boolean }): CompileGoal => (args.transforms ? 'lowstate' : 'written-lowstate');

async function view(
  source: Subject['source'],
  goal: CompileGoal,
  args: CompileArguments,
  context: MinionContext,
): Promise<Returned> {
  const { result: compiled } = await RunTransforms.during(context, (run) =>
    compile(requestFor({ source }, goal, args, context), context, run),
  );
  if (compiled.kind === 'failed') return compileFailure(compiled);
  if (compiled.kind !== 'view') throw new BrineError('the compile gave a catalog in place of a view');
  return new Returned(compiled.value, 0);
}

function topView(name: string, goal: CompileGoal, summary: string) {
  return defineMinionQuery({
    name,
    summary,
    ...ofTop,
    run: (args, context) => view({ kind: 'top' }, goal, args, context),
  });
}

export const stateViewFunctions = [
  topView('state.show_top', 'top', 'The SLS files that the top file assigns, by environment.'),
  topView('state.show_states', 'sls-names', 'The SLS files that a highstate would run, with those that they include.'),
  topView('state.show_highstate', 'highstate', 'The declarations of the highstate, by ID.'),
  defineMinionQuery({
    name: 'state.show_lowstate',
    summary: 'The states of the highstate, in order, each with the transforms that touched it.',
    ...ofTop,
    parameters: { ...ofTop.parameters, transforms },
    run: (args, context) => view({ kind: 'top' }, lowGoal(args), args, context),
  }),
  defineMinionQuery({
    name: 'state.show_sls',
    summary: 'The declarations of some SLS files, by ID.',
    ...ofSls,
    run: (args, context) => view({ kind: 'sls', names: args.mods }, 'highstate', args, context),
  }),
  defineMinionQuery({
    name: 'state.show_low_sls',
    summary: 'The states of some SLS files, in order, each with the transforms that touched it.',
    ...ofSls,
    parameters: { ...ofSls.parameters, transforms },
    run: (args, context) => view({ kind: 'sls', names: args.mods }, lowGoal(args), args, context),
  }),
  defineMinionQuery({
    name: 'state.sls_exists',
    summary: 'Whether some SLS files exist and compile.',
    ...ofSls,
    run: async (args, context) =>
      (await view({ kind: 'sls', names: args.mods }, 'highstate', args, context)).retcode === 0,
  }),
  defineMinionQuery({
    name: 'state.id_exists',
    summary: 'Whether some SLS files declare all of the IDs.',
    ...ofSls,
    parameters: { ids: required(nameList, 'The IDs.'), ...ofSls.parameters },
    async run(args, context) {
      const shown = await view({ kind: 'sls', names: args.mods }, 'written-lowstate', args, context);
      if (shown.retcode !== 0 || !isList(shown.value)) return shown;
      const declared = new Set(shown.value.filter(isDict).map((state) => str(state.get('__id__') ?? null)));
      return args.ids.every((id) => declared.has(id));
    },
  }),
];
