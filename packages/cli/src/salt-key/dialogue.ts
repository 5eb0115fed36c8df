import { createInterface } from 'node:readline';
import type { KeyRecord } from '@brine/core';
import { keysBySection } from '@brine/master';
import { complain } from '../command';
import type { Printer } from '../printer';
import type { KeyFlags } from './flags';

/** Shows the operator what is about to be done to keys, and then what was. */
export class KeyDialogue {
  readonly #flags: KeyFlags;
  readonly #printer: Printer;

  constructor(flags: KeyFlags, printer: Printer) {
    this.#flags = flags;
    this.#printer = printer;
  }

  async isAgreed(keys: readonly KeyRecord[], done: 'accepted' | 'rejected' | 'deleted'): Promise<boolean> {
    this.say(`The following keys are going to be ${done}:`);
    this.#printer.print(keysBySection(keys), 'key');
    if (this.#flags.yes || (await isConfirmed(done !== 'deleted'))) return true;
    complain('No key was changed.');
    return false;
  }

  say(sentence: string): void {
    if (!this.#flags.quiet) this.#printer.say(sentence);
  }
}

/** With nobody there to answer, the answer is no. */
async function isConfirmed(isYesUsual: boolean): Promise<boolean> {
  process.stdout.write(`Proceed? ${isYesUsual ? '[n/Y]' : '[N/y]'} `);
  const lines = createInterface({ input: process.stdin });
  for await (const line of lines) {
    lines.close();
    return line.trim() === '' ? isYesUsual : /^y(es)?$/i.test(line.trim());
  }
  return false;
}
