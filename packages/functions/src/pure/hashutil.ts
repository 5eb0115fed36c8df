import { timingSafeEqual } from 'node:crypto';
import { andThen } from '@brine/core';
import { decodeBase64, encodeBase64, hexDigest, hmacSha256 } from '@brine/render';
import { definePure, type PureFunction } from '../declare/define';
import { optional, required, text } from '../declare/parameters';
import { readFromHost } from './shared/reading';
import { textOrBytes } from './shared/types';

const instr = required(textOrBytes, 'The input.');
const checksum = optional(text, 'The hash to use, such as `sha256`.', 'md5');
const signing = { string: required(textOrBytes, 'The message.'), shared_secret: required(textOrBytes, 'The key.') };

function digestFunction(hashType: string): PureFunction {
  return definePure({
    name: `hashutil.${hashType}_digest`,
    summary: `Gives the ${hashType} hash of its input, in hex.`,
    parameters: { instr },
    run: (args) => hexDigest(hashType, args.instr),
  });
}

function base64Lines(data: string | Uint8Array): string {
  return encodeBase64(data).replace(/.{1,76}/g, '$&\n');
}

export const hashutilFunctions = [
  digestFunction('md5'),
  digestFunction('sha256'),
  digestFunction('sha512'),
  definePure({
    name: 'hashutil.digest',
    summary: 'Gives a hash of its input, in hex.',
    parameters: { instr, checksum },
    run: (args) => hexDigest(args.checksum, args.instr),
  }),
  definePure({
    name: 'hashutil.digest_file',
    summary: 'Gives a hash of a file on the minion, in hex.',
    parameters: { infile: required(text, 'The path.'), checksum },
    run: (args, context) => andThen(readFromHost(args.infile, context), (bytes) => hexDigest(args.checksum, bytes)),
  }),
  definePure({
    name: 'hashutil.base64_b64encode',
    summary: 'Gives its input in base64, on one line.',
    parameters: { instr },
    run: (args) => encodeBase64(args.instr),
  }),
  definePure({
    name: 'hashutil.base64_encodestring',
    summary: 'Gives its input in base64, in lines of 76 characters.',
    parameters: { instr },
    run: (args) => base64Lines(args.instr),
  }),
  definePure({
    name: 'hashutil.base64_encodefile',
    summary: 'Gives a file on the minion in base64, in lines of 76 characters.',
    parameters: { fname: required(text, 'The path.') },
    run: ({ fname }, context) => andThen(readFromHost(fname, context), base64Lines),
  }),
  definePure({
    name: 'hashutil.base64_b64decode',
    aliases: ['hashutil.base64_decodestring'],
    summary: 'Decodes base64, to text if the result is UTF-8 and to bytes if not.',
    parameters: { instr },
    run: (args) => decodeBase64(args.instr),
  }),
  definePure({
    name: 'hashutil.hmac_compute',
    summary: 'Gives the HMAC-SHA256 of a message, in hex.',
    parameters: signing,
    run: (args) => hmacSha256(args.string, args.shared_secret, 'hex'),
  }),
  definePure({
    name: 'hashutil.hmac_signature',
    summary: 'Says whether a signature is the HMAC-SHA256 of a message.',
    parameters: { ...signing, challenge_hmac: required(textOrBytes, 'The signature, in base64.') },
    run(args) {
      const expected = Buffer.from(hmacSha256(args.string, args.shared_secret, 'base64'));
      const given = Buffer.from(args.challenge_hmac);
      return given.length === expected.length && timingSafeEqual(given, expected);
    },
  }),
];
