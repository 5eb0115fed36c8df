import { dict, type Dict, type KeyRecord, type KeyState } from '@brine/core';
import { flag, mapping, oneOrMore, optional, required, text, type Parameter, type ValueType } from '@brine/functions';
import { fingerprint, type KeyChange } from '@brine/transport';
import { KEY_SECTIONS, keysBySection, matchesKeyGlobs } from '../keys/sections';
import { defineQueryRunner, defineRunner, type RunnerContext } from '../runners/context';

type KeyTest = (key: KeyRecord) => boolean;

const EVERY_STATE = [...KEY_SECTIONS.keys()];
const STATE_PREFIXES = { acc: 'accepted', pre: 'pending', un: 'pending', rej: 'rejected', den: 'denied' };

const globs: ValueType<KeyTest> = {
  label: 'a glob on minion ids, or a list of such',
  read(value) {
    const patterns = oneOrMore(text).read(value);
    return patterns && (({ id }) => patterns.some((pattern) => matchesKeyGlobs(pattern, id)));
  },
};

const sections: ValueType<KeyTest> = {
  label: `a mapping from ${[...KEY_SECTIONS.values()].join(', ')} to lists of ids`,
  read(value) {
    const given = mapping.read(value);
    const names: unknown[] = [...KEY_SECTIONS.values()];
    if (!given || [...given].some(([name, ids]) => !names.includes(name) || !oneOrMore(text).read(ids)))
      return undefined;
    return ({ id, state }) =>
      oneOrMore(text)
        .read(given.get(KEY_SECTIONS.get(state) ?? state) ?? [])
        ?.includes(id) === true;
  },
};

const match = required(globs, 'The keys.');
const include = (state: KeyState) => optional(flag, `Also act on ${state} keys.`, false);

function shown(keys: readonly KeyRecord[], show: (key: KeyRecord) => string): Dict {
  return keysBySection(keys, (some) => new Map(some.map((key) => [key.id, show(key)])));
}

/** Gives the keys that were changed, under the state that they now have, or for a deletion had. */
async function change(action: KeyChange['action'], isWanted: KeyTest, { store, admission }: RunnerContext) {
  const changed = await admission.change({ action, keys: (await store.keys()).filter(isWanted) });
  const now = ({ accept: 'accepted', reject: 'rejected', delete: undefined } as const)[action];
  return keysBySection(changed.map((key) => ({ ...key, state: now ?? key.state })));
}

function among(isNamed: KeyTest, states: Partial<Record<KeyState, boolean>>): KeyTest {
  return (key) => states[key.state] === true && isNamed(key);
}

/** Each of these comes in two forms, which differ only in how the keys are named. */
function changers(suffix: string, match: Parameter<KeyTest>) {
  return [
    defineRunner({
      name: `key.accept${suffix}`,
      summary: 'Accepts pending keys.',
      parameters: { match, include_rejected: include('rejected'), include_denied: include('denied') },
      run: ({ match, include_rejected: rejected, include_denied: denied }, context) =>
        change('accept', among(match, { pending: true, rejected, denied }), context),
    }),
    defineRunner({
      name: `key.reject${suffix}`,
      summary: 'Rejects pending keys.',
      parameters: { match, include_accepted: include('accepted'), include_denied: include('denied') },
      run: ({ match, include_accepted: accepted, include_denied: denied }, context) =>
        change('reject', among(match, { pending: true, accepted, denied }), context),
    }),
    defineRunner({
      name: `key.delete${suffix}`,
      summary: 'Deletes keys.',
      parameters: { match },
      run: ({ match }, context) => change('delete', match, context),
    }),
  ];
}

export const wheelFunctions = [
  ...changers('', match),
  ...changers('_dict', required(sections, 'The keys, as key.list_all gives them.')),
  defineQueryRunner({
    name: 'key.list_all',
    summary: 'Every key, by its state.',
    parameters: {},
    run: async (_, { store }) => keysBySection(await store.keys(), undefined, EVERY_STATE),
  }),
  defineQueryRunner({
    name: 'key.list',
    summary: 'The keys that have one state.',
    parameters: { match: required(text, 'accepted, pre, rejected, denied or all.') },
    async run({ match }, { store }) {
      const wanted = Object.entries(STATE_PREFIXES).find(([prefix]) => match.startsWith(prefix))?.[1];
      const states = EVERY_STATE.filter((state) => match === 'all' || state === wanted);
      return states.length === 0 ? dict() : keysBySection(await store.keys(), undefined, states);
    },
  }),
  defineQueryRunner({
    name: 'key.name_match',
    summary: 'The keys whose ids match, by their state.',
    parameters: { match },
    run: async ({ match }, { store }) => keysBySection((await store.keys()).filter(match)),
  }),
  defineQueryRunner({
    name: 'key.print',
    aliases: ['key.key_str'],
    summary: 'The public keys whose ids match.',
    parameters: { match },
    run: async ({ match }, { store }) => shown((await store.keys()).filter(match), (key) => key.publicKey),
  }),
  defineQueryRunner({
    name: 'key.finger',
    summary: 'The fingerprints of the keys whose ids match.',
    parameters: { match },
    refuses: ['hash_type'],
    run: async ({ match }, { store }) => shown((await store.keys()).filter(match), (key) => fingerprint(key.publicKey)),
  }),
];
