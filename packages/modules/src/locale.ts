import { BrineError, dict } from '@brine/core';
import { alreadyRight, defineHost, defineQuery, defineState, required } from '@brine/functions';
import type { DeclaredStateFunction, HostContext, HostFunction, Plan } from '@brine/functions';
import { applyNow, planEdit, readTextFile } from './file/edit';
import { attempt, describeFailure, missingPrograms } from './host/act';
import { Answers } from './host/answers';
import { fileAt } from './host/paths';
import { readSystemFile } from './host/query';
import { variableIn, withVariable } from './host/variables';
import { shaped } from './host/word';
import { onceThere } from './plans';
import { inSteps, step } from './steps';

const SOURCES = '/usr/share/i18n';
const GENERATED_LIST = '/etc/locale.gen';

const oneWord = required(shaped('a locale such as en_US.UTF-8', /^\w[\w.@-]*$/), 'The locale.');
const withCharset = required(
  shaped('a locale such as en_US.UTF-8', /^\w[\w.@-]*( +\w[\w.-]*)?$/),
  'The locale, perhaps followed by its character set as in /etc/locale.gen.',
);

interface Definition {
  readonly name: string;
  readonly charset: string;
}

/** The spelling that `locale -a` uses: `en_US.UTF-8 UTF-8` is `en_US.utf8`. */
function normalized(locale: string): string {
  return locale
    .replace(/\s.*/, '')
    .replace(/(?<=\.)[^@]+/, (codeset) => codeset.replace(/[^a-z\d]/gi, '').toLowerCase());
}

async function isAvailable(locale: string, answers: Answers): Promise<boolean> {
  return (await answers.lines('locale', '-a')).map(normalized).includes(normalized(locale));
}

function definitionOf(locale: string): Definition {
  const supported = readSystemFile(`${SOURCES}/SUPPORTED`)?.split('\n') ?? [];
  const listed = locale.includes(' ') ? undefined : supported.find((line) => normalized(line) === normalized(locale));
  const [name = '', charset] = (listed ?? locale).split(/ +/);
  const codeset = /\.([^@]+)/.exec(name)?.[1]?.replace(/^utf-?8$/i, 'UTF-8');
  // The locales that are known without a codeset in their names are listed, but for those that have only UTF-8.
  return { name, charset: charset ?? codeset ?? 'UTF-8' };
}

function withEntry(lines: readonly string[], { name, charset }: Definition): readonly string[] {
  const entry = `${name} ${charset}`;
  const tidy = lines.map((line) => line.trim().replace(/\s+/g, ' '));
  if (tidy.includes(entry)) return lines;
  const commented = tidy.findIndex((line) => line.replace(/^# ?/, '') === entry);
  return commented < 0 ? [...lines, entry] : lines.map((line, index) => (index === commented ? entry : line));
}

async function planPresent(locale: string, answers: Answers, context: HostContext): Promise<Plan> {
  if (await isAvailable(locale, answers)) return alreadyRight(`Locale ${locale} is already present`);
  const definition = definitionOf(locale);
  const source = `${SOURCES}/locales/${definition.name.replace(/\.[^@]*/, '')}`;
  const changes = dict({ locale });
  const comments = { pending: `Locale ${locale} would be generated`, done: `Generated locale ${locale}` };
  // locale-gen would delete every locale and compile them all again.
  const compiling = step({ comment: comments.pending, changes }, comments.done, async () => {
    const answer = await attempt('localedef', ['-i', source, '-f', definition.charset, definition.name], context);
    if (!(await isAvailable(locale, new Answers()))) throw new BrineError(describeFailure('localedef', answer));
  });
  // An upgrade of Debian's locales keeps only those that are listed.
  const listing =
    fileAt(GENERATED_LIST) &&
    (await planEdit({ path: GENERATED_LIST, ifMissing: 'needs' }, context, ({ lines }) => ({
      lines: withEntry(lines, definition),
      changes,
      comments,
    })));
  const missing = [
    ...missingPrograms('localedef'),
    ...(fileAt(source) ? [] : [{ kind: 'file', name: source } as const]),
  ];
  return inSteps([onceThere(missing, compiling), listing], '');
}

function settingsFile({ grains }: HostContext): string {
  return grains.get('os_family') === 'Debian' ? '/etc/default/locale' : '/etc/locale.conf';
}

function planSystem(locale: string, context: HostContext): Promise<Plan> {
  return planEdit(
    { path: settingsFile(context), ifMissing: 'create', permissions: { mode: 0o644 } },
    context,
    ({ lines }) => ({
      lines: withVariable(lines, 'LANG', locale),
      changes: dict({ locale }),
      comments: {
        right: `System locale ${locale} already set`,
        pending: `System locale ${locale} would be set`,
        done: `Set system locale ${locale}`,
      },
    }),
  );
}

export const localeStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'locale.present',
    summary: 'Generates a locale.',
    parameters: { name: withCharset },
    plan: ({ name }, context) => planPresent(name, context.observations.of(Answers), context),
  }),
  defineState({
    name: 'locale.system',
    summary: "Sets the system's locale.",
    parameters: { name: oneWord },
    plan: ({ name }, context) => planSystem(name, context),
  }),
];

export const localeFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'locale.list_avail',
    summary: 'Lists the locales that have been generated.',
    parameters: {},
    run: () => new Answers().lines('locale', '-a'),
  }),
  defineQuery({
    name: 'locale.avail',
    summary: 'Returns whether a locale has been generated.',
    parameters: { locale: withCharset },
    run: ({ locale }) => isAvailable(locale, new Answers()),
  }),
  defineQuery({
    name: 'locale.get_locale',
    summary: "Returns the system's locale, which is empty if none is set.",
    parameters: {},
    run: async (_, context) => variableIn((await readTextFile(settingsFile(context))).lines, 'LANG') ?? '',
  }),
  defineHost({
    name: 'locale.set_locale',
    summary: "Sets the system's locale.",
    parameters: { locale: oneWord },
    run: async ({ locale }, context) => (await applyNow(await planSystem(locale, context), context)).result,
  }),
  defineHost({
    name: 'locale.gen_locale',
    summary: 'Generates a locale.',
    parameters: { locale: withCharset },
    run: async ({ locale }, context) =>
      (await applyNow(await planPresent(locale, new Answers(), context), context)).result,
  }),
];
