import { addExtension, Packr, Unpackr } from 'msgpackr';
import { BrineError, describeError } from '../errors';
import { assertFewEnoughValues } from './census';
import { isBytes, isDict, isList, Opaque, WholeFloat, type Value } from './value';

/** How deeply lists and mappings may nest in what is sent or stored. */
export const MAX_DATA_DEPTH = 256;

const WHOLE_FLOAT_EXTENSION = 1;
/** msgpackr wants a number for it, which is never written. */
const ENCODED_EXTENSION = 2;
const SPARE_BUFFER_BYTES = 8192;
const LARGE_ENCODING_BYTES = 256 * 1024;
const HARMLESS_BYTES = 1_000_000;

declare module 'msgpackr' {
  /** The form that writes straight into the output, which its typings leave out. */
  function addExtension<Instance>(extension: {
    Class: new (...args: never[]) => Instance;
    type: number;
    pack(instance: Instance, allocate: (size: number) => { target: Uint8Array; position: number }): void;
  }): void;
}

/** Fields that carry their own encoding. A copy made by spreading does not, and so may differ. */
class Encoded {
  readonly #bytes: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  static bytesOf(encoded: Encoded): Uint8Array {
    return encoded.#bytes;
  }
}

addExtension<Encoded>({
  Class: Encoded,
  type: ENCODED_EXTENSION,
  pack(encoded, allocate) {
    const bytes = Encoded.bytesOf(encoded);
    const { target, position } = allocate(bytes.length);
    target.set(bytes, position);
  },
});
addExtension({
  Class: WholeFloat,
  type: WHOLE_FLOAT_EXTENSION,
  pack({ value }: WholeFloat) {
    const bytes = Buffer.allocUnsafe(8);
    bytes.writeDoubleBE(value);
    return bytes;
  },
  unpack: (bytes: Uint8Array) => new WholeFloat(Buffer.from(bytes).readDoubleBE()),
});
// msgpackr would write a subclass of Map as an empty object.
addExtension({ Class: Map, write: (mapping: Map<unknown, unknown>) => new Map(mapping) });
addExtension({
  Class: Opaque,
  write({ typeName }: Opaque) {
    throw new BrineError(`a value of type ${typeName} is not data, and cannot leave its template`);
  },
});

const options = { useRecords: false, mapsAsObjects: false, structuredClone: false, useBigIntExtension: true };
// msgpackr reads `skipValues` and the type 'auto', but leaves them out of its typings.
const packerOptions = { ...options, skipValues: [undefined] };
const packer = new Packr(packerOptions);
const unpacker = Object.assign(new Unpackr(options), { int64AsType: 'auto' });

/** Values, and plain objects that hold them, as msgpack. An object's undefined fields are left out. */
export function encode(data: unknown): Buffer {
  try {
    const bytes = packer.pack(data);
    // The packer would keep its grown buffer for ever.
    if (bytes.length > LARGE_ENCODING_BYTES) packer.useBuffer(Buffer.allocUnsafeSlow(SPARE_BUFFER_BYTES));
    return bytes;
  } catch (error) {
    if (error instanceof RangeError) throw new BrineError('the data contains itself, or is nested too deeply');
    throw error;
  }
}

/** The same fields, for data that goes into several messages or records. Nothing in it may be changed afterwards. */
export function encodedOnce<Fields extends object>(fields: Fields): Readonly<Fields> {
  return Object.assign(new Encoded(encode(fields)), fields);
}

/** Throws if `decode` would refuse `bytes`, which hold `values` inside so many lists and mappings. */
export function assertDecodable(bytes: Uint8Array, values: readonly Value[], nesting: number): void {
  if (bytes.length > HARMLESS_BYTES) assertFewEnoughValues(bytes);
  for (const value of values) assertValue(value, MAX_DATA_DEPTH - nesting);
}

/** The reverse of `encode`, with objects as mappings. Bytes in the result share memory with `bytes`. */
export function decode(bytes: Uint8Array): Value {
  if (bytes.length > HARMLESS_BYTES) assertFewEnoughValues(bytes);
  let data: unknown;
  try {
    data = unpacker.unpack(bytes);
  } catch (error) {
    throw new BrineError(`the data is not valid msgpack: ${describeError(error)}`);
  }
  assertValue(data, MAX_DATA_DEPTH);
  return data;
}

// msgpackr decodes its own extensions (records, sets, errors, regexes) even when they are switched off.
function assertValue(data: unknown, depthLeft: number): asserts data is Value {
  if (data === undefined) throw new BrineError('the data holds an undefined value');
  if (typeof data !== 'object' || data === null) return;
  if (depthLeft === 0) throw new BrineError(`the data is nested more than ${MAX_DATA_DEPTH} levels deep`);
  if (isList(data)) {
    for (const item of data) assertValue(item, depthLeft - 1);
  } else if (isDict(data)) {
    // Code that is not yet optimised, as this often is, pays dearly for iterators.
    data.forEach((item, key) => {
      if (typeof key !== 'string') assertValue(key, depthLeft - 1);
      if (typeof item !== 'string') assertValue(item, depthLeft - 1);
    });
  } else if (!isBytes(data) && !(data instanceof WholeFloat)) {
    throw new BrineError('the data holds a value of a type that Brine does not use');
  }
}
