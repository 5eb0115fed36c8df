import { flag, optional, required, text } from '@brine/functions';
import { plainName } from '../host/word';

export const name = required(plainName, 'The name of the service, or of any systemd unit.');

export const sig = optional(text, 'Without systemd: a regex for the command line of a process that shows it runs.');

export const runtime = optional(flag, 'Whether it is the mask that lasts only until the next boot.', false);

export const no_block = optional(flag, 'With systemd: whether to queue the work and not wait for it.', false);

export const unmasking = {
  unmask: optional(flag, 'Whether to lift a mask first.', false),
  unmask_runtime: optional(flag, 'Whether to lift a runtime mask first.', false),
};
