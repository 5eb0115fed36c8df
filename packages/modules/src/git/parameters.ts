import { BrineError } from '@brine/core';
import { flag, oneOrMore, optional, required, text, type Arguments, type ValueType } from '@brine/functions';

/** A name or revision. One that starts with a dash would be an option. */
export const operand: ValueType<string> = {
  label: 'text that does not start with a dash',
  read(value) {
    const written = text.read(value);
    return written !== undefined && /^(?!-)[^\0\n]+$/.test(written) ? written : undefined;
  },
};

export const user = optional(text, 'The user to run git as.');
export const identity = optional(oneOrMore(text), 'Private keys for SSH, as paths or salt:// addresses.', []);

export const credentials = {
  https_user: optional(text, 'The user for an https address.'),
  https_pass: optional(text, "That user's password."),
};

export const checkoutParameters = {
  name: required(text, 'The address of the repository.'),
  target: required(text, 'The path of the checkout.'),
  user,
  identity,
  ...credentials,
};

export const updatingParameters = {
  remote: optional(operand, "The checkout's name for the repository.", 'origin'),
  force_clone: optional(flag, 'Whether a clone replaces what is in a target that is not a checkout.', false),
  force_checkout: optional(flag, 'Whether checking out discards uncommitted changes.', false),
  submodules: optional(flag, 'Whether to bring submodules up to date too.', false),
};

export const REFUSED_BY_GIT = ['password', 'output_encoding'];

/** An address as git is to get it. It is checked here, since the refusal of an argument would show its password. */
export function addressOf(
  written: string,
  { https_user, https_pass }: Partial<Arguments<typeof credentials>> = {},
): string {
  if (operand.read(written) === undefined)
    throw new BrineError('the address of a repository cannot be empty, start with a dash or hold a line break');
  if (!https_user && !https_pass) return written;
  if (!https_user) throw new BrineError('https_pass needs https_user');
  if (!written.startsWith('https://')) throw new BrineError('https_user and https_pass are only for an https address');
  // Salt puts them in as they are, so a tree may have escaped them already.
  const escaped = (part: string): string => part.replace(/%(?![0-9a-f]{2})|[\s/:@?#[\]\\]/gi, encodeURIComponent);
  const login = [https_user, ...(https_pass ? [https_pass] : [])].map(escaped).join(':');
  return written.replace(/^https:\/\/([^/]*@)?/, () => `https://${login}@`);
}
