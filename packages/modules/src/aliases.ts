import { dict } from '@brine/core';
import { defineHost, defineQuery, defineState, oneOrMore, required, text } from '@brine/functions';
import type { DeclaredStateFunction, HostContext, HostFunction, Plan, ValueType } from '@brine/functions';
import { applyNow, planEdit, readTextFile } from './file/edit';
import { attempt, describeFailure } from './host/act';
import { which } from './host/query';
import { settingOf } from './host/setting';

/** One line of the aliases file. The first line of an alias has the whole target, with what indented lines add. */
interface Entry {
  readonly line: string;
  readonly alias?: string | undefined;
  target: string;
  readonly remark: string;
}

const aliasName: ValueType<string> = {
  label: "a name with no space, colon or '#'",
  read: (value) => text.read(value)?.match(/^[^\s:#\0]+$/)?.[0],
};

const targets: ValueType<string> = {
  label: 'one line of text that is not empty, or a list of such',
  read: (value) =>
    oneOrMore(text)
      .read(value)
      ?.join(', ')
      .trim()
      .match(/^[^\n\r\0]+$/)?.[0],
};

const name = required(aliasName, 'The name of the alias.');
const target = required(targets, 'Where its mail goes.');

/** Splits a comment off the end. In quotes, as in a command, '#' starts none. */
function withoutRemark(written: string): { target: string; remark: string } {
  const start = written.replace(/"[^"]*"/g, (quoted) => '"'.repeat(quoted.length)).search(/\s#/);
  const kept = (start < 0 ? written : written.slice(0, start)).trimEnd();
  return { target: kept.trim(), remark: start < 0 ? '' : written.slice(kept.length) };
}

function parse(lines: readonly string[]): Entry[] {
  const entries: Entry[] = [];
  let open: Entry | undefined;
  for (const line of lines) {
    const [, alias, rest = ''] = /^([^\s:#]+)\s*:?(.*)$/s.exec(line) ?? [];
    if (alias) entries.push((open = { line, alias, ...withoutRemark(rest) }));
    else if (open && /^\s+[^\s#]/.test(line)) {
      entries.push({ line, alias: open.alias, target: '', remark: '' });
      open.target = `${open.target} ${withoutRemark(line).target}`.trim();
    } else entries.push({ line, target: '', remark: '' });
  }
  return entries;
}

async function readAliases(context: HostContext): Promise<Map<string, string>> {
  const entries = parse((await readTextFile(await settingOf('aliases.file', context))).lines);
  const aliases = new Map<string, string>();
  for (const entry of entries) if (entry.alias && !aliases.has(entry.alias)) aliases.set(entry.alias, entry.target);
  return aliases;
}

/** With no target, the alias is removed. */
function revise(lines: readonly string[], alias: string, wanted: string | undefined): readonly string[] {
  const entries = parse(lines);
  const first = entries.find((entry) => entry.alias === alias);
  if (first?.target === (wanted && withoutRemark(wanted).target)) return lines;
  const replacement = wanted === undefined ? [] : [`${alias}: ${wanted}${first?.remark ?? ''}`];
  if (!first) return [...lines, ...replacement];
  return entries.flatMap((entry) => (entry === first ? replacement : entry.alias === alias ? [] : [entry.line]));
}

async function planAlias(alias: string, wanted: string | undefined, context: HostContext): Promise<Plan> {
  const fate = wanted === undefined ? 'removed' : 'set';
  const plan = await planEdit(
    { path: await settingOf('aliases.file', context), ifMissing: 'create' },
    context,
    (file) => ({
      lines: revise(file.lines, alias, wanted),
      changes: dict({ alias }),
      comments: {
        right: `Alias ${alias} already ${wanted === undefined ? 'absent' : 'present'}`,
        pending: `Alias ${alias} would be ${fate}`,
        done: `Alias ${alias} was ${fate}`,
      },
    }),
  );
  if (plan.kind !== 'change') return plan;
  return {
    ...plan,
    async apply(functions) {
      const outcome = await plan.apply(functions);
      // A mail server reads a database, which newaliases makes from the file.
      const answer = which('newaliases') === undefined ? undefined : await attempt('newaliases', [], context);
      if (!answer || answer.status === 0) return outcome;
      return { ...outcome, result: false, comment: `${outcome.comment}, but ${describeFailure('newaliases', answer)}` };
    },
  };
}

export const aliasStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'alias.present',
    summary: 'Keeps a mail alias in the file that the setting aliases.file names.',
    parameters: { name, target },
    plan: (args, context) => planAlias(args.name, args.target, context),
  }),
  defineState({
    name: 'alias.absent',
    summary: 'Removes a mail alias.',
    parameters: { name },
    plan: (args, context) => planAlias(args.name, undefined, context),
  }),
];

export const aliasFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'aliases.list_aliases',
    summary: 'Returns the target of each mail alias.',
    parameters: {},
    run: (_, context) => readAliases(context),
  }),
  defineQuery({
    name: 'aliases.get_target',
    summary: "Returns the target of a mail alias, or ''.",
    parameters: { alias: name },
    run: async ({ alias }, context) => (await readAliases(context)).get(alias) ?? '',
  }),
  defineQuery({
    name: 'aliases.has_target',
    summary: 'Tells whether a mail alias has a target.',
    parameters: { alias: name, target },
    run: async (args, context) => (await readAliases(context)).get(args.alias) === args.target,
  }),
  defineHost({
    name: 'aliases.set_target',
    summary: 'Sets a mail alias.',
    parameters: { alias: name, target },
    run: async (args, context) => (await applyNow(await planAlias(args.alias, args.target, context), context)).result,
  }),
  defineHost({
    name: 'aliases.rm_alias',
    summary: 'Removes a mail alias.',
    parameters: { alias: name },
    run: async ({ alias }, context) => (await applyNow(await planAlias(alias, undefined, context), context)).result,
  }),
];
