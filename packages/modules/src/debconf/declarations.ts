import { BrineError, isDict, isList, str, type Dict, type Value } from '@brine/core';
import { alreadyRight, defineHost, defineQuery, defineState, flag, mapping, optional } from '@brine/functions';
import { anything, required, rest, text } from '@brine/functions';
import type { Arguments, DeclaredStateFunction, HostContext, HostFunction, Plan } from '@brine/functions';
import { applyNow } from '../file/edit';
import { missingLocalSources } from '../file/awaited-source';
import { findSource, missingSource, readSourceText } from '../file/source';
import { renderSource, templateParameters, templateVariables } from '../file/template';
import { act, missingPrograms } from '../host/act';
import { needs, onceThere } from '../plans';
import { Answers, formatSelection, parseSelections, type Selection } from './selections';

const PROGRAM = 'debconf-set-selections';

const fileParameters = {
  template: optional(text, 'The engine that renders the file first.'),
  ...templateParameters,
  saltenv: optional(text, 'The environment of the file.'),
};

function changesOf(selections: readonly Selection[]): Dict {
  return new Map(
    selections.map(({ question, type, value }) => [question, type === 'password' ? '(password hidden)' : value]),
  );
}

function planSelections(all: readonly Selection[], answers: Answers, context: HostContext): Plan {
  const last = [
    ...new Map(all.map((each) => [`${each.owner} ${each.question} ${String(each.type === 'seen')}`, each])).values(),
  ];
  const stdin = last.map(formatSelection).join('');
  const due = last.filter((selection) => !answers.has(selection));
  if (due.length === 0) return alreadyRight('All specified answers are already set');
  return onceThere(missingPrograms(PROGRAM), {
    kind: 'change',
    comment: 'The answers would be set',
    changes: changesOf(due),
    async apply() {
      await act(PROGRAM, [], context, { stdin });
      const after = new Answers();
      const failed = due.filter((selection) => !after.has(selection));
      const comment =
        failed.length > 0 ? `Not set: ${failed.map(({ question }) => question).join(', ')}` : 'The answers were set';
      return { result: failed.length === 0, comment, changes: changesOf(due.filter((each) => !failed.includes(each))) };
    },
  });
}

/** debconf knows only `true` and `false`, and would pass over Python's `True`. */
function selectionOf(owner: string, question: string, type: string, value: Value): Selection {
  if (type !== 'boolean' && type !== 'seen')
    return { owner, question, type, value: isList(value) ? [...value].map(str).join(', ') : str(value ?? '') };
  const truth = flag.read(value);
  if (truth === undefined) throw new BrineError(`the value of ${question} must be ${flag.label}`);
  return { owner, question, type, value: String(truth) };
}

function selectionsIn(owner: string, data: Dict): Selection[] {
  return [...data].map(([question, answer]) => {
    const [type, value] = isDict(answer) ? [answer.get('type'), answer.get('value')] : [];
    if (type === undefined || value === undefined) throw new BrineError(`${str(question)} needs a type and a value`);
    return selectionOf(owner, str(question), str(type), value);
  });
}

async function readSelections(address: string, args: Arguments<typeof fileParameters>, context: HostContext) {
  const saltenv = args.saltenv ?? context.saltenv;
  const source = await findSource([{ address }], { saltenv, skip_verify: true, verify_ssl: true }, context);
  if (!source) throw missingSource([{ address }], saltenv);
  const rendered = args.template
    ? await renderSource(source, args.template, templateVariables(args), context)
    : undefined;
  return parseSelections(rendered ? Buffer.from(rendered).toString() : await readSourceText(source), source.path);
}

function byOwner({ fetchempty }: { fetchempty: boolean }): Map<string, string[][]> {
  const owners = new Map<string, string[][]>();
  for (const { owner, question, type, value } of new Answers().all())
    if (fetchempty || value !== '') owners.set(owner, [...(owners.get(owner) ?? []), [question, type, value]]);
  return owners;
}

export const debconfStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'debconf.set',
    summary: "Keeps answers to a package's questions, which it reads when it is installed or configured again.",
    parameters: {
      name: required(text, 'The package.'),
      data: required(mapping, 'For each question, a mapping with its type and value.'),
    },
    plan: ({ name, data }, context) =>
      planSelections(selectionsIn(name, data), context.observations.of(Answers), context),
  }),
  defineState({
    name: 'debconf.set_file',
    summary: 'Keeps the answers that a file lists, in the form of debconf-set-selections.',
    parameters: {
      name: required(text, 'A label.'),
      source: required(text, 'The address of the file.'),
      ...fileParameters,
    },
    async plan(args, context) {
      const missing = missingLocalSources([args.source]);
      const unknown = { comment: 'The answers would be set', changes: new Map([['answers', null]]), expected: null };
      if (missing.length > 0) return needs(missing, unknown);
      return planSelections(
        await readSelections(args.source, args, context),
        context.observations.of(Answers),
        context,
      );
    },
  }),
];

async function setNow(selections: readonly Selection[], context: HostContext): Promise<boolean> {
  return (await applyNow(planSelections(selections, new Answers(), context), context)).result;
}

export const debconfFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'debconf.get_selections',
    summary: 'Returns the questions of each package, as lists of question, type and value.',
    parameters: { fetchempty: optional(flag, 'Whether questions with no value are listed.', true) },
    run: byOwner,
  }),
  defineQuery({
    name: 'debconf.show',
    summary: 'Returns the questions of one package, as lists of question, type and value, or None.',
    parameters: { name: required(text, 'The package.') },
    run: ({ name }) => byOwner({ fetchempty: true }).get(name) ?? null,
  }),
  defineHost({
    name: 'debconf.set',
    summary: "Answers one of a package's questions.",
    parameters: {
      package: required(text, 'The package.'),
      question: required(text, 'The question.'),
      type: required(text, 'Its type, such as string or boolean.'),
      value: required(anything, 'The answer.'),
      extra: rest(text, 'More words of the answer.'),
    },
    run({ package: owner, question, type, value, extra }, context) {
      const whole = extra.length > 0 ? [str(value), ...extra].join(' ') : value;
      return setNow([selectionOf(owner, question, type, whole)], context);
    },
  }),
  defineHost({
    name: 'debconf.set_file',
    aliases: ['debconf.set_template'],
    summary: 'Sets the answers that a file lists.',
    parameters: {
      path: required(text, 'The address of the file.'),
      template: fileParameters.template,
      context: fileParameters.context,
      defaults: fileParameters.defaults,
      saltenv: fileParameters.saltenv,
    },
    run: async (args, context) => setNow(await readSelections(args.path, args, context), context),
  }),
];
