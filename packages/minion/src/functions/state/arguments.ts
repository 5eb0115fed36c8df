import type { CompileRequest } from '@brine/core';
import {
  anything,
  planParameter,
  flag,
  mapping,
  oneOrMore,
  optional,
  text,
  type Arguments,
  type ValueType,
} from '@brine/functions';

const texts = oneOrMore(text);

/** A list of names, or one text with commas between them. */
export const nameList: ValueType<string[]> = {
  label: 'a list of names, or names with commas between them',
  read: (value) =>
    texts
      .read(value)
      ?.flatMap((each) => each.split(',').map((name) => name.trim()))
      .filter(Boolean),
};

export const compileParameters = {
  test: optional(flag, 'Predict the changes and make none. The default is the setting of that name.'),
  exclude: optional(anything, 'SLS names or globs to leave out, or a list of {sls: NAME} and {id: ID}.'),
  queue: optional(flag, 'Wait for a state run that is under way. The default is the setting state_queue.'),
  saltenv: optional(text, 'The environment of the state files.'),
  pillarenv: optional(text, 'The environment of the pillar.'),
  pillar: optional(mapping, 'Data to merge over the pillar, for this run only.'),
  sync_mods: optional(anything, "Accepted for Salt's sake: there is never anything to sync."),
};

/** All but `plan`, which `state.single` leaves to its state. */
export const unplannedParameters = {
  ...compileParameters,
  failhard: optional(flag, 'Stop at the first state that fails. The default is the setting of that name.'),
  concurrent: optional(flag, 'Run beside any other state run, without taking the lock.', false),
};

export const runParameters = { ...unplannedParameters, plan: planParameter };

export const REFUSED = [
  'mock',
  'localconfig',
  'pillar_enc',
  'whitelist',
  'cache',
  'cache_name',
  'force',
  'state_events',
];

export type CompileArguments = Arguments<typeof compileParameters>;
export type RunArguments = Arguments<typeof runParameters>;

/** What one `state.*` function asks for that its arguments do not say. */
export type Subject = Pick<CompileRequest, 'source' | 'onlyId'>;
