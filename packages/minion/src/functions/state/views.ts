import { BrineError, isDict, isList, str, type CompileGoal } from '@brine/core';
import { required, Returned } from '@brine/functions';
import { defineMinionQuery, type MinionContext } from '../../context';
import { compileParameters, nameList, REFUSED, type CompileArguments, type Subject } from './arguments';
import { compile, compileFailure, requestFor } from './compile';

const ofTop = { parameters: compileParameters, refuses: REFUSED };
const ofSls = { parameters: { mods: required(nameList, 'The SLS files.'), ...compileParameters }, refuses: REFUSED };

async function view(
  source: Subject['source'],
  goal: CompileGoal,
  args: CompileArguments,
  context: MinionContext,
): Promise<Returned> {
  const { result: compiled } = await compile(requestFor({ source }, goal, args, context), context);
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

function slsView(name: string, goal: CompileGoal, summary: string) {
  return defineMinionQuery({
    name,
    summary,
    ...ofSls,
    run: (args, context) => view({ kind: 'sls', names: args.mods }, goal, args, context),
  });
}

export const stateViewFunctions = [
  topView('state.show_top', 'top', 'The SLS files that the top file assigns, by environment.'),
  topView('state.show_states', 'sls-names', 'The SLS files that a highstate would run, with those that they include.'),
  topView('state.show_highstate', 'highstate', 'The declarations of the highstate, by ID.'),
  topView('state.show_lowstate', 'lowstate', 'The states of the highstate, in order.'),
  slsView('state.show_sls', 'highstate', 'The declarations of some SLS files, by ID.'),
  slsView('state.show_low_sls', 'lowstate', 'The states of some SLS files, in order.'),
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
      const shown = await view({ kind: 'sls', names: args.mods }, 'lowstate', args, context);
      if (shown.retcode !== 0 || !isList(shown.value)) return shown;
      const declared = new Set(shown.value.filter(isDict).map((state) => str(state.get('__id__') ?? null)));
      return args.ids.every((id) => declared.has(id));
    },
  }),
];
