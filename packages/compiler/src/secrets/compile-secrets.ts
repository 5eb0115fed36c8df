import type { TreeSettings } from '@brine/config';
import { andThen, BrineError, describeError, leavesOf, Secrets, secretsIn, textOf } from '@brine/core';
import type { FileSource, FunctionCaller, GrainLookUp, Logger, Value } from '@brine/core';
import type { Cipher, Decrypter, RenderedData } from '@brine/render';
import { opened, sealedValues, textIfPossible } from './decryption';
import type { Keyring } from './keyring';
import { Provenance } from './provenance';

/** How a compile and its minion tell each other what is secret. */
export interface SecretsLink {
  /** What the minion has been told before, for a compile whose messages its own log does not guard. */
  readonly known?: readonly string[];
  /** Hears of each secret before it reaches the minion. */
  readonly tell: (secrets: string[]) => void;
}

export interface SecretParts {
  readonly keyring: Pick<Keyring, 'decrypt'>;
  readonly settings: TreeSettings;
  readonly log: Logger;
  readonly link: SecretsLink | undefined;
  /** Hears of every secret, also of those that are for other minions. */
  readonly onFound?: ((secrets: readonly string[]) => void) | undefined;
}

/** The secrets of one compile. It decrypts them, keeps them out of its messages, and tells the minion of its own. */
export class CompileSecrets implements Decrypter {
  readonly provenance = new Provenance();
  /** All that the compile's messages must not show. */
  readonly hidden: Secrets;
  /** Set when a value was left as ciphertext, which a later compile may be able to decrypt. */
  hasLeftCiphertext = false;
  readonly #parts: SecretParts;
  readonly #found = new Set<string>();

  constructor(parts: SecretParts) {
    this.#parts = parts;
    this.hidden = new Secrets(parts.link?.known);
  }

  /** Those that the compile itself has come upon. */
  get found(): string[] {
    return [...this.#found];
  }

  add(secrets: readonly string[]): void {
    for (const secret of secrets) if (secret.trim() !== '') this.#found.add(secret.trim());
    this.hidden.add(secrets);
    this.#parts.onFound?.(secrets);
  }

  /** A compile may decrypt values that are for other minions, so this one is told only of those that it is sent. */
  tellOfThoseIn(sent: () => Value): void {
    const secrets = this.#found.size > 0 ? secretsIn(sent(), this.found) : [];
    if (secrets.length > 0) this.#parts.link?.tell(secrets);
  }

  noteFile(text: string | Uint8Array): void {
    this.provenance.files.add(text);
  }

  noteRendered(text: string): void {
    this.provenance.rendered.add(text);
  }

  /** For a file that becomes a value as it is. */
  notePlainFile(text: string): void {
    this.noteFile(text);
    this.noteRendered(text);
  }

  noteParsed(value: Value): void {
    const plaintexts = this.found.join('\0');
    this.add(leavesOf(value).filter((leaf) => leaf.split('\n').every((line) => plaintexts.includes(line))));
  }

  /** For what a minion had a say in. */
  noteForeign(answer: Value): Value {
    this.provenance.foreign.push(answer);
    return answer;
  }

  notingFiles(files: FileSource): FileSource {
    return {
      environments: () => files.environments(),
      list: (saltenv) => files.list(saltenv),
      find: (saltenv, path) => files.find(saltenv, path),
      read: (saltenv, path) =>
        andThen(files.read(saltenv, path), (contents) => {
          if (contents) this.noteFile(contents);
          return contents;
        }),
    };
  }

  /** `tells` is for a host that is the minion, which must hear of a secret before it gets one as an argument. */
  notingAnswers(host: FunctionCaller, { tells = false } = {}): FunctionCaller {
    return {
      has: (fun) => host.has(fun),
      names: () => host.names(),
      call: (call) => {
        if (tells) this.tellOfThoseIn(() => [...call.args, ...call.kwargs.values()]);
        return andThen(host.call(call), (answer) => this.noteForeign(answer));
      },
    };
  }

  notingLookUps<Facts extends { readonly lookUp?: GrainLookUp }>(facts: Facts): Facts {
    const { lookUp } = facts;
    if (!lookUp) return facts;
    return {
      ...facts,
      lookUp: (names: readonly string[]) => andThen(lookUp(names), (grains) => this.noteForeign(grains)),
    };
  }

  async decrypt(cipher: Cipher, data: RenderedData): Promise<Value> {
    const holder = [data.value];
    const values = sealedValues(cipher, holder, (container, key) => data.placeOf(container, key));
    if (values.length === 0) return data.value;
    const outcomes = await this.#outcomesOf(cipher, [...new Set(values.flatMap(({ ciphertexts }) => ciphertexts))]);
    const plaintextOf = (ciphertext: string): Buffer => {
      const outcome = outcomes.get(ciphertext);
      if (Buffer.isBuffer(outcome)) return outcome;
      if (cipher === 'nacl' || this.#parts.settings.gpg_decrypt_must_succeed) throw new BrineError(outcome ?? '');
      this.#parts.log.warn(`a gpg value is left as ciphertext: ${outcome ?? ''}`);
      this.hasLeftCiphertext = true;
      return Buffer.from(ciphertext);
    };
    for (const sealed of values) sealed.replace(opened(cipher, sealed, plaintextOf));
    return holder[0] ?? null;
  }

  /** For each ciphertext, its plaintext or the reason why it has none. */
  async #outcomesOf(cipher: Cipher, ciphertexts: readonly string[]): Promise<Map<string, Buffer | string>> {
    const outcomes = new Map<string, Buffer | string>(this.provenance.objectionsTo(ciphertexts));
    const attempt = async (ciphertext: string): Promise<void> => {
      const outcome = await this.#parts.keyring.decrypt(cipher, ciphertext).catch(describeError);
      if (typeof outcome !== 'string') this.add([textOf(textIfPossible(outcome)) ?? '']);
      outcomes.set(ciphertext, outcome);
    };
    await Promise.all(ciphertexts.filter((ciphertext) => !outcomes.has(ciphertext)).map(attempt));
    return outcomes;
  }
}
