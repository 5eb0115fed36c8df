import { BrineError, dict, traverse } from '@brine/core';
import { defineState, oneOf, optional, text } from '@brine/functions';
import { HASH_TYPES, hashOf } from '../host/hash';
import { isMissing } from './ahead';
import { planEdit } from './edit';
import { filePath } from './editing';

export const decode = defineState({
  name: 'file.decode',
  summary: 'Keeps a file at the bytes that some base64 text stands for.',
  parameters: {
    name: filePath,
    encoded_data: optional(text, 'The text.', ''),
    contents_pillar: optional(text, 'The pillar key that holds the text.', ''),
    encoding_type: optional(oneOf('base64'), 'The encoding.', 'base64'),
    checksum: optional(oneOf(...HASH_TYPES), 'The kind of digest by which the changes are reported.', 'md5'),
  },
  async plan({ name, encoded_data, contents_pillar, checksum }, context) {
    if ((encoded_data === '') === (contents_pillar === ''))
      throw new BrineError('one of encoded_data and contents_pillar must be given, and not both');
    const encoded = encoded_data || traverse(context.pillar, contents_pillar);
    if (typeof encoded !== 'string') throw new BrineError(`the pillar key ${contents_pillar} holds no text`);
    const bytes = fromBase64(encoded);
    const isNew = await isMissing(name, context);
    return planEdit({ path: name, ifMissing: 'create' }, context, (file) => ({
      bytes,
      changes: dict({ old: isNew ? null : hashOf(file.bytes, checksum), new: hashOf(bytes, checksum) }),
    }));
  },
});

// Node skips what is not base64, which would quietly write other bytes than were meant.
function fromBase64(written: string): Buffer {
  const digits = written.replace(/\s/g, '');
  if (!/^[A-Za-z0-9+/]*={0,2}$/.test(digits) || digits.length % 4 !== 0)
    throw new BrineError('the text is not base64, or is cut short');
  return Buffer.from(digits, 'base64');
}
