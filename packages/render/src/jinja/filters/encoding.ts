import { BrineError, isBytes, isDict, isList, type Value } from '@brine/core';
import { asString, iterate } from '@brine/jinja';
import { decodeBase64, encodeBase64, hexDigest, hmacSha256, type TextOrBytes } from '../../shared/encoding';
import { asMapping, asTextOrBytes, type Filters } from './arguments';

const SALT_UUID_NAMESPACE = '91633ebf1c865e33935a28061f4b480e';

export const encodingFilters: Filters = {
  base64_encode: ['', (value) => encodeBase64(asTextOrBytes(value))],
  base64_decode: ['', (value) => decodeBase64(asTextOrBytes(value))],
  md5: ['', (value) => hexDigest('md5', asTextOrBytes(value))],
  sha1: ['', (value) => hexDigest('sha1', asTextOrBytes(value))],
  sha256: ['', (value) => hexDigest('sha256', asTextOrBytes(value))],
  sha512: ['', (value) => hexDigest('sha512', asTextOrBytes(value))],
  hmac: [
    'shared_secret challenge_hmac',
    (value, [secret, challenge]) =>
      hmacSha256(asTextOrBytes(value), asTextOrBytes(secret), 'base64') ===
      Buffer.from(asTextOrBytes(challenge)).toString(),
  ],
  hmac_compute: ['shared_secret', (value, [secret]) => hmacSha256(asTextOrBytes(value), asTextOrBytes(secret), 'hex')],
  uuid: ['', (value) => nameBasedUuid(asTextOrBytes(value))],
  to_bytes: ['encoding?', (value, [encoding]) => toBytes(asTextOrBytes(value), asString(encoding ?? 'utf-8'))],
  json_encode_dict: ['', (value) => withTextAsBytes(asMapping(value))],
  json_decode_dict: ['', (value) => withTextAsBytes(asMapping(value))],
  json_encode_list: ['', (value) => iterate(value).map(withTextAsBytes)],
  json_decode_list: ['', (value) => iterate(value).map(withTextAsBytes)],
  mac_str_to_bytes: ['', (value) => macBytes(asString(value))],
};

/** A UUID of version 5. */
function nameBasedUuid(name: TextOrBytes): string {
  const hex = hexDigest('sha1', Buffer.concat([Buffer.from(SALT_UUID_NAMESPACE, 'hex'), Buffer.from(name)]));
  const variant = (0b1000 | (parseInt(hex.charAt(16), 16) & 0b11)).toString(16);
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-5${hex.slice(13, 16)}-${variant}${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}

function toBytes(data: TextOrBytes, encoding: string): Uint8Array {
  if (isBytes(data)) return data;
  if (!/^utf[-_]?8$/i.test(encoding)) throw new BrineError(`to_bytes can only encode as UTF-8, not as '${encoding}'`);
  return new TextEncoder().encode(data);
}

function withTextAsBytes(value: Value): Value {
  if (typeof value === 'string') return new TextEncoder().encode(value);
  if (isList(value)) return value.map(withTextAsBytes);
  return isDict(value)
    ? new Map([...value].map(([key, item]) => [withTextAsBytes(key), withTextAsBytes(item)]))
    : value;
}

function macBytes(address: string): Uint8Array {
  const digits = address.length === 17 ? address.replaceAll(address.charAt(2), '') : address;
  if (!/^[\da-f]{12}$/i.test(digits)) throw new BrineError(`'${address}' is not a MAC address`);
  return Uint8Array.from(Buffer.from(digits, 'hex'));
}
