import { keyBytes } from './key-pair';

const DIGITS = '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#';

/** A key in Z85, the only form that ZeroMQ's CURVE options take. */
export function curveText(key: string): string {
  const bytes = keyBytes(key);
  let text = '';
  for (let offset = 0; offset < bytes.length; offset += 4) {
    const word = bytes.readUInt32BE(offset);
    for (let place = 4; place >= 0; place--) text += DIGITS.charAt(Math.floor(word / 85 ** place) % 85);
  }
  return text;
}
