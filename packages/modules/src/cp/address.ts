import { optional, required, text, type HostContext } from '@brine/functions';
import { findSource, missingSource, type Source } from '../file/source';

export const path = required(text, 'The address of the file: salt://, http(s)://, or a path on the minion.');
export const folderAddress = required(text, 'The salt:// address of the folder.');
export const saltenv = optional(text, 'The environment of a salt:// address that names none.');
export const source_hash = optional(text, 'The digest that the file must have.');

interface Address {
  readonly path: string;
  readonly saltenv: string | undefined;
  readonly source_hash?: string | undefined;
  readonly verify_ssl?: boolean;
}

export function locate(args: Address, context: HostContext): Promise<Source | undefined> {
  const { source_hash: hash, verify_ssl = true } = args;
  const options = { saltenv: args.saltenv ?? context.saltenv, verify_ssl, skip_verify: !hash };
  return findSource([{ address: args.path, hash }], options, context);
}

export async function requireSource(args: Address, context: HostContext): Promise<Source> {
  const source = await locate(args, context);
  if (!source) throw missingSource([{ address: args.path }], args.saltenv ?? context.saltenv);
  return source;
}
