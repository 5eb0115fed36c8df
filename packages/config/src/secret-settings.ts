import { isDict, isList, type Value } from '@brine/core';
import * as z from 'zod/mini';
import { flag, optionalText, text } from './kinds';

const cipher = z.enum(['gpg', 'nacl']);
const path = z.string('expected a pillar path such as db:password');

const naclConfig = z.object({
  box_type: z._default(z.enum(['sealedbox', 'secretbox']), 'sealedbox'),
  sk: optionalText(),
  sk_file: optionalText(),
  pk: optionalText(),
  pk_file: optionalText(),
});

export type NaclConfig = z.output<typeof naclConfig>;

function writtenFields(input: unknown): unknown {
  return isDict(input) ? Object.fromEntries([...input].filter(([, value]) => value !== null)) : input;
}

/** Salt takes a mapping from paths to renderers, or a list of such mappings and of bare paths. */
function pathsWithCiphers(input: unknown): unknown {
  const entries = (item: Value): [Value, Value][] => (isDict(item) ? [...item] : [[item, null]]);
  return isList(input) ? new Map(input.flatMap(entries)) : input;
}

const asList = (input: unknown): unknown => (typeof input === 'string' ? [input] : input);

export const secretSettingsShape = {
  secret_pillar: z._default(z.pipe(z.transform(asList), z.array(path)), () => []),
  gpg_keydir: optionalText(),
  gpg_decrypt_must_succeed: flag(true),
  'nacl.config': z._default(z.pipe(z.transform(writtenFields), naclConfig), (): NaclConfig => ({
    box_type: 'sealedbox',
  })),
  decrypt_pillar: z._default(z.pipe(z.transform(pathsWithCiphers), z.map(path, z.nullable(cipher))), () => new Map()),
  decrypt_pillar_default: z._default(cipher, 'gpg'),
  decrypt_pillar_delimiter: text(':'),
};
