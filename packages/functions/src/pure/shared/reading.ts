import { andThen, BrineError, isBytes, parseSaltUrl, type Awaitable } from '@brine/core';
import { decodeText } from '@brine/formats';
import type { PureContext } from '../../declare/context';

/**
 * The text at an address, or undefined for a `salt://` file that is missing. Any other address is read by a host
 * function, so that it names a file of the minion even while the master renders.
 */
export function readText(address: string, saltenv: string, context: PureContext): Awaitable<string | undefined> {
  const url = parseSaltUrl(address);
  const bytes = url ? context.files.read(url.saltenv ?? saltenv, url.path) : readFromHost(address, context);
  return andThen(bytes, (found) => found && decodeText(found, address));
}

export function readFromHost(address: string, { functions }: PureContext): Awaitable<Uint8Array> {
  const path = address.replace(/^file:\/\//, '');
  const call = /^[a-z][a-z\d+]*:\/\//i.test(path)
    ? { fun: 'cp.get_url', args: [path, null], kwargs: new Map() }
    : { fun: 'file.read', args: [path], kwargs: new Map([['binary', true]]) };
  return andThen(functions.call(call), (contents) => {
    if (isBytes(contents)) return contents;
    if (typeof contents === 'string') return Buffer.from(contents);
    throw new BrineError(`cannot read ${address}`);
  });
}
