import { posix } from 'node:path';
import { didYouMean } from '@brine/core';
import { addTo } from '../groups';
import { isRequisiteForm } from '../written';
import type { AddedState, Transform, TransformContext, TransformState } from './interface';
import type { Step } from './step';

const DEFAULT_POSITION = 50;
const FRAGMENT_ARGUMENTS = ['target', 'contents', 'source', 'position'];
const GIVEN_BY_FRAGMENTS = ['contents', 'contents_pillar', 'contents_grains', 'source'];

const concat = {
  consumes: ['concat.file', 'concat.fragment'],
  emits: ['file.managed'],
  async transform(states, context) {
    const byTarget = new Map<string, TransformState[]>();
    for (const state of states) addTo(byTarget, targetOf(state), state);
    const add: AddedState[] = [];
    for (const [target, parts] of byTarget) add.push(await joined(target, parts, context));
    return { add };
  },
} satisfies Transform;

/** Makes one `file.managed` of all the fragments of a target. */
export const CONCAT: Step = {
  ...{ name: 'concat', file: '(built in)', hash: '', stage: 'master', isBuiltIn: true },
  ...{ consumes: concat.consumes, emits: concat.emits },
  run: (states, context) => concat.transform(states, context),
};

function targetOf(state: TransformState): string {
  const target = state.fun === 'concat.file' ? state.name : state.args.target;
  if (typeof target === 'string' && target.startsWith('/')) return posix.normalize(target);
  throw refusal(state, `needs an absolute path as its ${state.fun === 'concat.file' ? 'name' : 'target'}`);
}

async function joined(target: string, parts: TransformState[], context: TransformContext): Promise<AddedState> {
  const [file, second] = parts.filter(({ fun }) => fun === 'concat.file');
  if (second) throw refusal(second, `is the second one for ${target}`);
  const clash = GIVEN_BY_FRAGMENTS.find((name) => file?.args[name] !== undefined);
  if (file && clash) throw refusal(file, `cannot have ${clash}, since the fragments give its text`);

  const fragments = parts.filter((part) => part !== file).map((state) => ({ state, position: positionOf(state) }));
  let contents = '';
  for (const { state } of fragments.sort((left, right) => left.position - right.position)) {
    const text = await textOf(state, context);
    contents += text === '' || text.endsWith('\n') ? text : `${text}\n`;
  }
  return {
    id: file?.id ?? target,
    fun: 'file.managed',
    name: target,
    args: { ...file?.args, contents },
    replaces: parts,
  };
}

function positionOf(state: TransformState): number {
  const position = state.args.position ?? DEFAULT_POSITION;
  const isNumeric = typeof position === 'number' || (typeof position === 'string' && /^-?\d+(\.\d+)?$/.test(position));
  if (isNumeric) return Number(position);
  throw refusal(state, 'needs a number as its position');
}

async function textOf(state: TransformState, { call, originOf, textsOf }: TransformContext): Promise<string> {
  const isKnown = (name: string): boolean =>
    FRAGMENT_ARGUMENTS.includes(name) || name === 'order' || isRequisiteForm(name);
  const unknown = Object.keys(state.args).find((name) => !isKnown(name));
  if (unknown) throw refusal(state, `has no argument '${unknown}'${didYouMean(unknown, FRAGMENT_ARGUMENTS)}`);

  const { contents = null, source = null } = state.args;
  if ((contents === null) === (source === null)) throw refusal(state, 'needs either contents or source');
  if (source === null) {
    const lines: unknown[] = [contents].flat();
    if (lines.some((line) => typeof line === 'object'))
      throw refusal(state, 'needs text or a list of lines as contents');
    return textsOf(state, 'contents').join('\n');
  }
  if (typeof source !== 'string') throw refusal(state, 'needs one address as its source');
  const text = await call('cp.get_file_str', source, originOf(state).saltenv).catch((error: unknown) => {
    throw refusal(state, `cannot read ${source}: ${error instanceof Error ? error.message : ''}`);
  });
  if (typeof text === 'string') return text;
  throw refusal(state, `cannot find ${source}`);
}

function refusal(state: TransformState, fault: string): Error {
  return new Error(`the ${state.fun} '${state.id}' ${fault}`, { cause: state });
}
