import { BrineError, dict, isDict, isList, isTruthy, str, type Call, type Dict, type Value } from '@brine/core';
import {
  alreadyRight,
  anything,
  cannot,
  defineState,
  flag,
  mapping,
  oneOrMore,
  optional,
  planParameter,
  required,
  text,
} from '@brine/functions';
import type { Arguments, Outcome, Prediction } from '@brine/functions';
import { callOf } from '../../launch/calls';
import type { MasterClient, StepReturns } from '../master-client';
import type { StepJob } from '../messages';
import { FLEET_REFUSED, fleetParameters, jobFor, judge, naming, type Verdict } from './fleet-step';

const NO_MINIONS = 'No minions matched the target.';

const parameters = {
  name: required(text, 'Any name.'),
  ...fleetParameters,
  sls: optional(oneOrMore(text), 'The SLS files to apply.'),
  highstate: optional(flag, 'Apply all that the top file assigns.', false),
  top: optional(text, 'Apply all that this top file assigns.'),
  pillar: optional(mapping, "Data to merge over each minion's pillar."),
  saltenv: optional(text, 'The environment of the state files.'),
  pillarenv: optional(text, 'The environment of the pillar.'),
  exclude: optional(anything, 'What to leave out, as for state.apply.'),
  test: optional(flag, 'True makes this one step a dry run. False does not make it act in a dry run.'),
  queue: optional(flag, "Wait for a minion's state run that is under way."),
  concurrent: optional(flag, 'Run beside any other state run.'),
  expect_minions: optional(flag, 'Whether a minion that is away counts as failed, and so does matching none.', true),
  plan: planParameter,
};

type StateArguments = Arguments<typeof parameters>;

/** `unsettled` holds the minions that the earlier steps of a dry run would have changed. */
export function saltState(master: MasterClient, unsettled: Set<string>) {
  return defineState({
    name: 'salt.state',
    summary: 'Applies states on minions, as a step of an orchestration.',
    parameters,
    refuses: FLEET_REFUSED,
    plan(args, context) {
      const job = jobFor(callFor(args), args, context);
      return {
        kind: 'change',
        comment: `States would be applied on ${job.target.expression}`,
        changes: changesOf(new Map()),
        apply: async () => outcomeOf(await master.runJob(job), args),
        predict: async () => predictionOf(await master.runJob(asDryRun(job)), args, unsettled),
      };
    },
  });
}

function callFor({
  highstate,
  top,
  sls,
  test,
  pillar,
  saltenv,
  pillarenv,
  exclude,
  queue,
  concurrent,
  plan,
}: StateArguments): Call {
  const kwargs = dict({ test, pillar, saltenv, pillarenv, exclude: exclude ?? undefined, queue, concurrent, plan });
  if (highstate) return callOf('state.highstate', [], kwargs);
  if (top) return callOf('state.top', [top], kwargs);
  if (sls?.some(Boolean)) return callOf('state.sls', [sls.join(',')], kwargs);
  if (plan !== undefined) return callOf('state.apply', [], kwargs);
  throw new BrineError("salt.state needs one of 'sls', 'highstate' and 'top'");
}

/** The window still spares the fleet, but every minion is asked, and without pauses. */
function asDryRun({ call, batch, ...job }: StepJob): StepJob {
  const kwargs = new Map(call.kwargs).set('test', true);
  return { ...job, call: { ...call, kwargs }, batch: { size: batch.size, waitSeconds: 0 } };
}

function outcomeOf(returns: StepReturns, args: StateArguments): Outcome {
  const verdict = judge(returns, args, isRun);
  if (returns.endings.size === 0) return { result: !args.expect_minions, comment: NO_MINIONS, changes: dict() };
  const { succeeded, values, failing, counted, absences } = verdict;
  const changed = minionsWith(verdict, (state) => isTruthy(state.get('changes') ?? null));
  const news = new Map([...values].filter(([minion]) => changed.has(minion) || failing.has(minion)));
  const quiet = [...values.keys()].filter((minion) => !news.has(minion));
  const summary = [
    ...(succeeded ? ['States ran successfully.'] : []),
    ...(succeeded || counted.length === 0 ? [] : [`Run failed on minions: ${counted.join(', ')}.`]),
    ...naming(
      'Updating',
      [...changed].filter((minion) => !failing.has(minion)),
    ),
    ...naming('No changes made to', quiet),
    ...naming(
      'Failures were allowed on',
      [...failing].filter((minion) => succeeded || !counted.includes(minion)),
    ),
  ];
  const lines = [summary.join(' '), ...absences, ...describeStates(verdict, 'would change', isPending)];
  return {
    result: succeeded,
    comment: lines.join('\n').trim(),
    changes: news.size > 0 ? changesOf(news) : dict(),
    jid: returns.jid,
  };
}

function predictionOf(returns: StepReturns, args: StateArguments, unsettled: Set<string>): Prediction {
  if (returns.endings.size === 0) return args.expect_minions ? cannot(NO_MINIONS) : alreadyRight(NO_MINIONS);
  // A state that fails outright shows in the retcode, which also knows whether `onfail_stop` excused it.
  const verdict = judge(returns, args, (value) => isRun(value) && !statesOf(value).filter(isPending).some(wouldFail));
  const { succeeded, values, failing, counted, absences } = verdict;
  const changing = args.test ? new Set<string>() : minionsWith(verdict, isPending);
  // The minion did not know of the earlier steps, which may bring just what its states lack.
  const mendable = counted.filter((minion) => unsettled.has(minion) && isRun(values.get(minion) ?? null));
  const isDoomed = !succeeded && (mendable.length === 0 || counted.length - mendable.length > args.allow_fail);
  const stale = [...values.keys()].filter((minion) => unsettled.has(minion));
  const news = new Map([...values].filter(([minion]) => changing.has(minion) || failing.has(minion)));
  const summary = [
    ...naming(isDoomed ? 'The run would fail on' : 'States may fail on', failing),
    ...naming('States would make changes on', changing),
    ...naming(
      'No changes would be made to',
      [...values.keys()].filter((minion) => !news.has(minion)),
    ),
    ...naming('This does not foresee what earlier steps would change on', stale),
  ];
  const comment = [summary.join(' '), ...absences].join('\n').trim();
  for (const minion of changing) unsettled.add(minion);

  if (isDoomed && changing.size === 0) {
    const errors = [...values].flatMap(([minion, run]) =>
      isRun(run) || returns.endings.get(minion)?.outcome !== 'returned'
        ? []
        : (isList(run) ? run : [run]).map((error) => `${minion}: ${str(error)}`),
    );
    return cannot([comment, ...errors, ...describeStates(verdict, 'would fail', wouldFail)].join('\n'));
  }
  if (news.size === 0) return alreadyRight(comment);
  const doubted = minionsWith(verdict, (state) => state.get('presult') === null);
  const isSure = succeeded && doubted.size === 0 && args.subset === undefined;
  return {
    kind: 'change',
    comment,
    changes: changesOf(news),
    expected: isDoomed ? false : isSure || null,
    hasUnknownEffects: true,
  };
}

function changesOf(runs: Dict): Dict {
  return dict({ out: 'highstate', ret: runs });
}

/** A list in its place holds the errors that kept the run from starting. */
const isRun = (value: Value): boolean => isDict(value);
const isPending = (state: Dict): boolean => state.get('result') === null;
const wouldFail = (state: Dict): boolean => state.get('presult') === false;

function statesOf(run: Value): Dict[] {
  return isDict(run) ? [...run.values()].filter(isDict) : [];
}

function minionsWith({ values }: Verdict, holds: (state: Dict) => boolean): Set<string> {
  return new Set([...values].flatMap(([minion, run]) => (statesOf(run).some(holds) ? [minion] : [])));
}

/** For what the step's changes do not show: a line for each such state. */
function describeStates({ values }: Verdict, verb: string, holds: (state: Dict) => boolean): string[] {
  return [...values].flatMap(([minion, run]) => {
    const field = (state: Dict, name: string): string => str(state.get(name) ?? '');
    return statesOf(run)
      .filter(holds)
      .map((state) => `${minion}: ${field(state, '__id__')} ${verb}: ${field(state, 'comment')}`);
  });
}
