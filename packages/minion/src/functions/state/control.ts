import { describeJidTime, dict, matchesGlob, type StateSource } from '@brine/core';
import { cannot, Registry, required, Returned, type DeclaredStateFunction } from '@brine/functions';
import { defineMinionFunction, defineMinionQuery, type MinionContext } from '../../context';
import { HostLock, type Holder } from '../../host-lock';
import { nameList } from './arguments';
import { refusal } from './compile';

/** Where Salt keeps the list too, so a host that was held back under Salt stays held back. */
const DISABLED_GRAIN = 'state_runs_disabled';

const parameters = {
  states: required(nameList, 'The word highstate, SLS names, or state functions and globs of them.'),
};

export function stateLock({ cacheDir }: MinionContext): HostLock {
  return new HostLock(cacheDir, 'states');
}

export function describeHolder({ fun, pid, jid }: Holder): string {
  return `The function "${fun}" is running as PID ${pid} and was started at ${describeJidTime(jid)} with jid ${jid}`;
}

function disabledNames({ grains }: MinionContext): string[] {
  return nameList.read(grains.get(DISABLED_GRAIN) ?? []) ?? [];
}

function howToEnable(name: string): string {
  return `To enable it, run state.enable ${name}`;
}

/** What a run answers instead of running, if the operator has disabled it. */
export function disabledAnswer(source: StateSource, context: MinionContext): Returned | undefined {
  const disabled = disabledNames(context);
  if (source.kind === 'top' && disabled.includes('highstate')) {
    const comment = `The highstate is disabled. ${howToEnable('highstate')}`;
    return new Returned(dict({ name: 'highstate', result: 'False', comment }), 0);
  }
  const held =
    source.kind === 'sls' ? source.names.filter((name) => disabled.some((each) => matchesGlob(each, name))) : [];
  return held.length > 0 ? refusal(held.map((name) => `The SLS ${name} is disabled. ${howToEnable(name)}`)) : undefined;
}

/** The state functions, with each disabled one replaced by one that fails and says why. */
export function enabledStates(context: MinionContext): Registry<DeclaredStateFunction> {
  const { states } = context.toolbox;
  const disabled = disabledNames(context);
  if (disabled.length === 0) return states;
  return new Registry(
    states.names().map((name) => {
      const declared = { ...states.get(name), name, aliases: [] };
      const pattern = disabled.find((each) => matchesGlob(each, name));
      if (pattern === undefined) return declared;
      const plan = () => cannot(`The state was not run: ${name} is disabled. ${howToEnable(pattern)}`);
      return { ...declared, plan, react: declared.react && plan };
    }),
  );
}

async function setDisabled(names: string[], { functions }: MinionContext): Promise<void> {
  await functions.call({ fun: 'grains.setval', args: [DISABLED_GRAIN, names], kwargs: new Map() });
}

export const stateControlFunctions = [
  defineMinionFunction({
    name: 'state.disable',
    summary: 'Holds back the highstate, SLS files or state functions on this host, until state.enable.',
    parameters,
    async run({ states }, context) {
      await setDisabled([...new Set([...disabledNames(context), ...states])], context);
      return dict({ res: true, msg: states.map((name) => `Info: ${name} state disabled.`).join('\n') });
    },
  }),
  defineMinionFunction({
    name: 'state.enable',
    summary: 'Undoes state.disable.',
    parameters,
    async run({ states }, context) {
      await setDisabled(
        disabledNames(context).filter((name) => !states.includes(name)),
        context,
      );
      return dict({ res: true, msg: states.map((name) => `Info: ${name} state enabled.`).join('\n') });
    },
  }),
  defineMinionQuery({
    name: 'state.list_disabled',
    summary: 'What state.disable holds back.',
    parameters: {},
    run: (_, context) => disabledNames(context),
  }),
  defineMinionQuery({
    name: 'state.running',
    summary: 'Describes the state run that is under way on this host, if any.',
    parameters: {},
    run(_, context) {
      const holder = stateLock(context).holder();
      return holder ? [describeHolder(holder)] : [];
    },
  }),
];
