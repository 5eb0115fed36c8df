import { BrineError, dict, jidSchema, type Dict, type StateSource, type Value } from '@brine/core';
import { anything, mapping, optional, otherNamed, required, text } from '@brine/functions';
import { defineMinionFunction } from '../../context';
import { nameList, REFUSED, runParameters, unplannedParameters, type Subject } from './arguments';
import { runStates } from './run';

const mods = required(nameList, 'The SLS files.');
const applyParameters = {
  mods: optional(nameList, 'The SLS files. Without any, the top file decides.'),
  ...runParameters,
};

function slsFiles(names: string[]): StateSource {
  if (names.length === 0) throw new BrineError('no SLS file was named');
  return { kind: 'sls', names };
}

function slsFilesIfAny(names: string[] | undefined): Subject | undefined {
  return names && { source: slsFiles(names) };
}

function singleState(fun: string, name: Value, args: Dict): StateSource {
  if (!/^[^.]+\.[^.]+$/.test(fun)) throw new BrineError(`'${fun}' is not a state function, such as file.managed`);
  const written = [...args].map((entry) => new Map([entry]));
  return { kind: 'data', declarations: new Map([[name, dict({ [fun]: written })]]) };
}

export const stateRunFunctions = [
  defineMinionFunction({
    name: 'state.apply',
    summary: 'Applies SLS files, or with none named, all that the top file assigns.',
    parameters: applyParameters,
    refuses: REFUSED,
    run: (args, context) => runStates('state.apply', slsFilesIfAny(args.mods), args, context),
  }),
  defineMinionFunction({
    name: 'state.test',
    summary: 'The same as state.apply with test=True.',
    parameters: applyParameters,
    refuses: REFUSED,
    run: (args, context) => runStates('state.test', slsFilesIfAny(args.mods), { ...args, test: true }, context),
  }),
  defineMinionFunction({
    name: 'state.highstate',
    summary: 'Applies all that the top file assigns.',
    parameters: runParameters,
    refuses: REFUSED,
    run: (args, context) => runStates('state.highstate', { source: { kind: 'top' } }, args, context),
  }),
  defineMinionFunction({
    name: 'state.sls',
    summary: 'Applies SLS files.',
    parameters: { mods, ...runParameters },
    refuses: REFUSED,
    run: (args, context) => runStates('state.sls', { source: slsFiles(args.mods) }, args, context),
  }),
  defineMinionFunction({
    name: 'state.sls_id',
    summary: 'Applies one ID of some SLS files, and the states that it needs.',
    parameters: { id_: required(text, 'The ID.'), mods, ...runParameters },
    refuses: REFUSED,
    run: (args, context) => runStates('state.sls_id', { source: slsFiles(args.mods), onlyId: args.id_ }, args, context),
  }),
  defineMinionFunction({
    name: 'state.top',
    summary: 'Applies all that another top file assigns.',
    parameters: { topfn: required(text, 'The top file, within the file roots.'), ...runParameters },
    refuses: REFUSED,
    run: (args, context) => runStates('state.top', { source: { kind: 'top', topFile: args.topfn } }, args, context),
  }),
  defineMinionFunction({
    name: 'state.high',
    summary: 'Applies state data that is already rendered.',
    parameters: { data: required(mapping, 'Declarations by ID, as an SLS file holds them.'), ...runParameters },
    refuses: REFUSED,
    run: (args, context) =>
      runStates('state.high', { source: { kind: 'data', declarations: args.data } }, args, context),
  }),
  defineMinionFunction({
    name: 'state.single',
    summary: 'Applies one state function, with no SLS file.',
    parameters: {
      fun: required(text, 'The state function.'),
      name: required(anything, "The state's name."),
      ...unplannedParameters,
      others: otherNamed("The state's arguments."),
    },
    refuses: ['mock', 'localconfig', 'pillar_enc'],
    run({ fun, name, others, exclude, ...args }, context) {
      if (jidSchema.safeParse(others.get('plan')).success)
        throw new BrineError('state.single cannot apply a plan, but state.apply can');
      // With one state there is nothing to leave out, so `exclude` can only be that state's own argument.
      const source = singleState(fun, name, new Map([...others, ...dict({ exclude })]));
      return runStates('state.single', { source }, { ...args, exclude: undefined, plan: undefined }, context);
    },
  }),
];
