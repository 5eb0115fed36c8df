import { BrineError, type Value } from '@brine/core';
import type { Rendered } from '@brine/jinja';
import type { Decrypter, RenderedData } from './contract';
import type { Cipher, Pipeline } from './pipeline';
import { readData, unplaced, verbatim } from './rendered-text';

/** The stages that follow the engine, in a pipeline that decrypts. */
export async function readDecrypting(
  { textCiphers, format = 'text', dataCiphers }: Pipeline,
  rendered: Rendered,
  file: string,
  decrypter: Decrypter | undefined,
): Promise<RenderedData> {
  if (!decrypter) throw new BrineError('gpg and nacl decrypt only while a pillar or state file is compiled');
  const through = async (ciphers: readonly Cipher[], data: RenderedData): Promise<Value> => {
    let { value } = data;
    for (const cipher of ciphers) value = await decrypter.decrypt(cipher, { ...data, value });
    return value;
  };

  let data: RenderedData;
  if (textCiphers.length === 0) data = readData(format, rendered, file);
  else {
    const plain = await through(textCiphers, readData('text', rendered, file));
    if (format === 'text') data = unplaced(plain);
    else if (typeof plain !== 'string')
      throw new BrineError(`the plaintext is binary, and cannot be read as ${format}`);
    else {
      data = readData(format, verbatim(`${plain}\n`, `${file} (decrypted)`), file);
      decrypter.noteParsed(data.value);
    }
  }
  return { ...data, value: await through(dataCiphers, data) };
}
