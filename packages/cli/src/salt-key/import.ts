import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { BrineError, describeError, type KeyRecord } from '@brine/core';
import { decodeText } from '@brine/formats';
import { planImport } from '@brine/master';
import { complain, EXIT } from '../command';
import type { KeyDialogue } from './dialogue';
import type { KeyRing } from './key-ring';
import { readReturnedKeys } from './returned-keys';

const LONGEST_REMARK = 200;

/** `--import`. A minion that gave no key holds no other up, but is named and fails the command. */
export async function importKeys(file: string, ring: KeyRing, dialogue: KeyDialogue): Promise<number> {
  const name = file === '-' ? 'standard input' : file;
  const bytes = await (file === '-' ? buffer(process.stdin) : readFile(file)).catch((error: unknown) => {
    throw new BrineError(`cannot read ${name}: ${describeError(error)}`);
  });
  const { keys, others } = readReturnedKeys(decodeText(bytes, name), name);
  for (const [id, said] of others) complain(`${id} gave no key: ${said.slice(0, LONGEST_REMARK)}`);
  if (keys.length === 0) throw new BrineError(`${name} holds no key`);

  const fresh = planImport(keys, await ring.list()).put.filter(({ state }) => state === 'accepted');
  if (fresh.length < keys.length) dialogue.say(`${keys.length - fresh.length} of the keys are accepted already.`);
  if (fresh.length > 0) {
    const unaccepted = fresh.map((key): KeyRecord => ({ ...key, state: 'pending' }));
    if (!(await dialogue.isAgreed(unaccepted, 'accepted'))) return EXIT.failed;
    for (const { id, state } of await ring.import(keys)) {
      if (state === 'accepted') dialogue.say(`Key for minion ${id} accepted.`);
      else complain(`Another key was waiting under the id ${id}, and is now denied.`);
    }
  }
  return others.size === 0 ? EXIT.ok : EXIT.failed;
}
