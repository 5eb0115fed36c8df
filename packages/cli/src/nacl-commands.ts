import fs from 'node:fs';
import path from 'node:path';
import { NaclBoxes } from '@brine/compiler';
import { loadMasterConfig, type MasterSettings } from '@brine/config';
import { BrineError, describeError, dict, didYouMean, type Call, type Value } from '@brine/core';
import { bindArguments, oneOf, optional, required, text, type Arguments, type ValueType } from '@brine/functions';
import { becomeUser } from './daemon/user';

/** Read as YAML, `0123` or `yes` would be encrypted as something that the operator never typed. */
const onlyText: ValueType<string> = {
  label: 'text (send a value that YAML reads otherwise to standard input)',
  read: (value) => (typeof value === 'string' ? value : undefined),
};

const keyFiles = {
  sk_file: optional(text, 'The file of the secret key, in place of the one in nacl.config.'),
  pk_file: optional(text, 'The file of the public key.'),
};

const keyChoice = {
  ...keyFiles,
  sk: optional(text, 'The secret key itself.'),
  pk: optional(text, 'The public key itself.'),
  box_type: optional(oneOf('sealedbox', 'secretbox'), 'The kind of box.'),
};

type Command = (call: Call, settings: MasterSettings) => Value;

const COMMANDS = new Map<string, Command>([
  ['nacl.keygen', keygen],
  ['nacl.enc', encryptValue],
  ['nacl.enc_file', encryptFile],
]);

/** These run here and not in the master, which need not be running, and so never sees the plaintext. */
export function runNaclCommand(call: Call, configDir: string): Value {
  const command = COMMANDS.get(call.fun);
  if (command) return command(call, loadMasterConfig(configDir).settings);
  const names = [...COMMANDS.keys()];
  throw new BrineError(`there is no runner '${call.fun}'${didYouMean(call.fun, names) || `; use ${names.join(', ')}`}`);
}

function keygen({ fun, args, kwargs }: Call, settings: MasterSettings): Value {
  const { sk_file, pk_file } = bindArguments({ name: fun, parameters: keyFiles }, args, kwargs);
  if (sk_file === undefined && pk_file !== undefined) throw new BrineError('pk_file needs sk_file');
  if (sk_file === undefined) return dict(NaclBoxes.keyPair());
  const publicFile = pk_file ?? `${sk_file}.pub`;
  if (fs.existsSync(publicFile)) throw new BrineError(`${publicFile} already exists, and a key is never replaced`);
  // The master must be able to read its key.
  if (process.getuid?.() === 0) becomeUser(settings);
  const existing = fs.existsSync(sk_file) ? read(sk_file).toString() : undefined;
  const { sk, pk } = NaclBoxes.keyPair(existing);
  if (existing === undefined) create(sk_file, sk, 0o600);
  create(publicFile, pk, 0o644);
  return existing === undefined ? `saved sk_file:${sk_file}  pk_file: ${publicFile}` : `saved pk_file: ${publicFile}`;
}

function encryptValue({ fun, args, kwargs }: Call, settings: MasterSettings): Value {
  const parameters = { data: optional(onlyText, 'The value. Without it, standard input is read.'), ...keyChoice };
  const { data, ...choice } = bindArguments({ name: fun, parameters }, args, kwargs);
  return boxesFor(choice, settings).encrypt(data === undefined ? fromStandardInput() : Buffer.from(data));
}

function encryptFile({ fun, args, kwargs }: Call, settings: MasterSettings): Value {
  const parameters = { name: required(text, 'The file.'), out: optional(text, 'A new file to write.'), ...keyChoice };
  const { name, out, ...choice } = bindArguments({ name: fun, parameters }, args, kwargs);
  const ciphertext = boxesFor(choice, settings).encrypt(read(name));
  if (out === undefined) return ciphertext;
  create(out, ciphertext, 0o644);
  return `Wrote: ${out}`;
}

/** A key that the command names outranks either form of that key in the config. */
function boxesFor({ sk, sk_file, pk, pk_file, box_type }: Arguments<typeof keyChoice>, settings: MasterSettings) {
  const config = { ...settings['nacl.config'] };
  if (sk ?? sk_file) Object.assign(config, { sk, sk_file });
  if (pk ?? pk_file) Object.assign(config, { pk, pk_file });
  return new NaclBoxes({ ...config, box_type: box_type ?? config.box_type }, settings.pki_dir);
}

/** The newline after a single line comes from `echo` or the Enter key, and is no part of a password. */
function fromStandardInput(): Buffer {
  if (fs.fstatSync(0).isCharacterDevice()) process.stderr.write('Type the value, then Enter and Ctrl-D.\n');
  const bytes = read(0);
  const line = /^([^\n]*?)\r?\n$/.exec(bytes.toString('latin1'))?.[1];
  const value = bytes.subarray(0, line?.length);
  if (value.length === 0) throw new BrineError('there is nothing to encrypt: standard input was empty');
  return value;
}

function read(file: string | number): Buffer {
  try {
    return fs.readFileSync(file);
  } catch (error) {
    throw new BrineError(`cannot read ${typeof file === 'string' ? file : 'standard input'}: ${describeError(error)}`);
  }
}

function create(file: string, contents: string, mode: number): void {
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    fs.writeFileSync(file, contents, { mode, flag: 'wx', flush: true });
  } catch (error) {
    throw new BrineError(`cannot create ${file}: ${describeError(error)}`);
  }
}
