import { isUtf8 } from 'node:buffer';
import { andThen, BrineError, isDict, isList, isTruthy, type Awaitable, type Value } from '@brine/core';
import { asString, defined } from '@brine/jinja';
import { parseIp } from '../../shared/addresses';
import { asTextOrBytes, type FilterContext, type Filters } from './arguments';

/** The filters that look at a host. A state file may be rendering on the master, so each asks an execution function. */
export const hostFilters: Filters = {
  which: ['', (value, _, context) => (isTruthy(value) ? call(context, 'cmd.which', value) : null)],
  file_hashsum: [
    'form? chunk_size?',
    (value, [form = 'sha256'], context) => call(context, 'file.get_hash', value, form),
  ],
  is_empty: ['', (value, _, context) => andThen(startOfFile(context, value, 1), (start) => start?.length === 0)],
  is_text_file: [
    'blocksize?',
    (value, [size = 512], context) =>
      andThen(startOfFile(context, value, size), (start) => !!start && looksLikeText(start)),
  ],
  is_bin_file: [
    '',
    (value, _, context) =>
      andThen(startOfFile(context, value, 2048), (start) => !!start && (!isUtf8(start) || start.includes(0))),
  ],
  list_files: [
    '',
    (value, _, context) =>
      andThen(call(context, 'file.find', value), (found) => [...new Set([value, ...(isList(found) ? found : [])])]),
  ],
  get_uid: [
    '',
    (user, _, context) =>
      user === null
        ? call(context, 'grains.get', 'uid', null)
        : andThen(call(context, 'user.info', user), (info) => (isDict(info) ? (info.get('uid') ?? null) : null)),
  ],
  dns_check: ['port safe? ipv6?', (value, [, , ipv6 = null], context) => resolve(context, asString(value), ipv6)],
  http_query: (url, args, kwargs, { state }) => {
    const [method] = args;
    if (args.length > 1) throw new BrineError('give the arguments of http_query after the method by name');
    const named = method === undefined ? kwargs : new Map([['method', method], ...kwargs]);
    return state.functions.call({ fun: 'http.query', args: [asString(url)], kwargs: named });
  },
};

function call({ state }: FilterContext, fun: string, ...args: Value[]): Awaitable<Value> {
  return state.functions.call({ fun, args: args.map(defined), kwargs: new Map() });
}

/** The first bytes of a file, or undefined where there is no file. */
function startOfFile(context: FilterContext, path: Value, size: Value): Awaitable<Buffer | undefined> {
  return andThen(call(context, 'file.file_exists', path), (exists) =>
    isTruthy(exists)
      ? andThen(call(context, 'file.seek_read', path, size, 0), (start) => Buffer.from(asTextOrBytes(start)))
      : undefined,
  );
}

/** Salt's guess: UTF-8, or at least 70% ASCII text, and no NUL either way. */
function looksLikeText(start: Buffer): boolean {
  if (start.includes(0)) return false;
  return isUtf8(start) || start.toString('latin1').replace(/[ -~\b\t\n\f\r]/g, '').length <= start.length * 0.3;
}

/** The host's address as a URL needs it. `ipv6` is True to prefer IPv6, and False to refuse it. */
async function resolve(context: FilterContext, host: string, ipv6: Value): Promise<string> {
  const lookups = isTruthy(ipv6) ? ['AAAA', 'A'] : ipv6 === false ? ['A'] : ['A', 'AAAA'];
  for (const record of lookups) {
    const found = parseIp(host) ? [host] : await call(context, `dnsutil.${record}`, host);
    const [address] = isList(found) ? found : [];
    if (typeof address === 'string') return address.includes(':') ? `[${address}]` : address;
  }
  throw new BrineError(`the DNS lookup of '${host}' failed`);
}
