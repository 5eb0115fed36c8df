import { setTimeout } from 'node:timers/promises';
import { dict, isDict, isInt, isList, traverse, type Dict, type Value } from '@brine/core';
import { alreadyRight, anything, cannot, defineQuery, defineState, flag, number, oneOrMore } from '@brine/functions';
import { optional, otherNamed, required, text } from '@brine/functions';
import type { DeclaredStateFunction, HostFunction, Plan, ValueType } from '@brine/functions';

const name = required(anything, 'A label.');

const flagOrRandom: ValueType<boolean> = {
  label: 'True, False or Random',
  read: (value) => (typeof value === 'string' && /^random$/i.test(value) ? Math.random() < 0.5 : flag.read(value)),
};

function pretendedChanges(): Dict {
  return dict({ testing: dict({ old: 'Unchanged', new: 'Something pretended to change' }) });
}

function pretend(result: boolean, comment: string, changes: Dict | undefined): Plan {
  if (!changes) return result ? alreadyRight(comment) : cannot(comment);
  const predicted = `This state would ${result ? 'succeed' : 'fail'} with changes`;
  return { kind: 'change', comment: predicted, changes, expected: result, apply: () => ({ result, comment, changes }) };
}

function react({ comment }: { comment?: string | undefined } = {}): Plan {
  return pretend(true, comment ?? 'Watch statement fired.', dict({ watch: true }));
}

function defineFixed(fun: string, summary: string, result: boolean, hasChanges: boolean): DeclaredStateFunction {
  return defineState({
    name: fun,
    summary,
    parameters: { name, comment: optional(text, 'What the state says.'), others: otherNamed('Ignored.') },
    alwaysActs: hasChanges,
    plan: ({ comment = result ? 'Success!' : 'Failure!' }) =>
      pretend(result, comment, hasChanges ? pretendedChanges() : undefined),
    react,
  });
}

const PILLAR_CHECKS = [
  ['present', 'set', () => true],
  ['boolean', 'a boolean', (value: Value) => typeof value === 'boolean'],
  ['integer', 'an integer', (value: Value) => isInt(value) || typeof value === 'boolean'],
  ['string', 'text', (value: Value) => typeof value === 'string'],
  ['listing', 'a list', isList],
  ['dictionary', 'a mapping', isDict],
] as const;

const pillarKeys = (what: string) => optional(oneOrMore(text), `Pillar keys that must be ${what}.`, []);

const checkPillar = defineState({
  name: 'test.check_pillar',
  summary: 'Fails unless pillar has the given keys, with values of the given types.',
  parameters: {
    name,
    present: pillarKeys('set'),
    boolean: pillarKeys('booleans'),
    integer: pillarKeys('integers'),
    string: pillarKeys('text'),
    listing: pillarKeys('lists'),
    dictionary: pillarKeys('mappings'),
    verbose: optional(flag, 'Whether to list the keys that pass.', false),
  },
  plan(args, { pillar }) {
    const findings = PILLAR_CHECKS.flatMap(([argument, kind, isOfKind]) =>
      args[argument].map((key) => {
        const value = traverse(pillar, key) ?? null;
        const passes = value !== null && isOfKind(value);
        return {
          passes,
          line: `Pillar key "${key}" is ${passes ? kind : value === null ? 'missing' : `not ${kind}`}.`,
        };
      }),
    );
    if (findings.length === 0) return cannot('test.check_pillar needs at least one key to check');
    const comment = findings.flatMap(({ passes, line }) => (args.verbose || !passes ? [line] : [])).join('\n');
    return findings.every(({ passes }) => passes) ? alreadyRight(comment) : cannot(comment);
  },
  react: () => react(),
});

export const testStates: readonly DeclaredStateFunction[] = [
  defineFixed('test.nop', 'Does nothing.', true, false),
  defineFixed('test.succeed_without_changes', 'Succeeds and reports no changes.', true, false),
  defineFixed('test.succeed_with_changes', 'Succeeds and reports made-up changes.', true, true),
  defineFixed('test.fail_without_changes', 'Fails and reports no changes.', false, false),
  defineFixed('test.fail_with_changes', 'Fails and reports made-up changes.', false, true),
  defineState({
    name: 'test.configurable_test_state',
    summary: 'Ends with the result, changes and comment that it is given.',
    parameters: {
      name,
      changes: optional(flagOrRandom, 'Whether to report made-up changes. By default it does.'),
      result: optional(flagOrRandom, 'Whether to succeed.', true),
      comment: optional(text, 'What the state says.'),
      warnings: optional(oneOrMore(text), 'Warnings for the log.', []),
      allow_test_mode_failure: optional(flag, 'Has no effect, since a dry run always predicts a failure.'),
    },
    alwaysActs: true,
    plan({ changes = true, result, comment = '', warnings }, { log }) {
      for (const warning of warnings) log.warn(warning);
      return pretend(result, comment, changes ? pretendedChanges() : undefined);
    },
    react: ({ changes = true, result, comment = 'Watch statement fired.' }) =>
      pretend(result, comment, changes ? dict({ watch: true }) : undefined),
  }),
  defineState({
    name: 'test.show_notification',
    summary: 'Shows a text in the return.',
    parameters: { name, text: required(text, 'The text to show.') },
    plan: (args) => alreadyRight(args.text),
    react: () => react(),
  }),
  checkPillar,
];

export const testFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'test.sleep',
    summary: 'Waits, and returns True.',
    parameters: { length: required(number, 'How many seconds to wait.') },
    run: ({ length }, { signal }) => setTimeout(length * 1000, true, { signal }),
  }),
];
