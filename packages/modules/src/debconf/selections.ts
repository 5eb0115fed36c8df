import { BrineError } from '@brine/core';
import { readSystemFile } from '../host/query';

const FOLDER = '/var/cache/debconf';
const TYPES = 'string boolean select multiselect note text password title error seen'.split(' ');

/** One line of `debconf-set-selections`. */
export interface Selection {
  readonly owner: string;
  readonly question: string;
  /** The question's type, or `seen` to set that flag in place of the value. */
  readonly type: string;
  readonly value: string;
}

type Fields = ReadonlyMap<string, string>;

function readRecords(...files: string[]): Map<string, Fields> {
  const stanzas = files.flatMap((file) => readSystemFile(`${FOLDER}/${file}`)?.split('\n\n') ?? []);
  const records = stanzas.map((stanza): Fields => {
    const fields = stanza.matchAll(/^(Name|Template|Type|Value|Owners|Flags):(?: (.*))?$/gm);
    return new Map([...fields].map(([, name = '', value = '']) => [name, value]));
  });
  return new Map(records.map((fields) => [fields.get('Name') ?? '', fields]));
}

/** debconf's answers, from its own files, so that neither a process nor debconf-utils is needed. */
export class Answers {
  readonly #questions = readRecords('config.dat', 'passwords.dat');

  has({ owner, question, type, value }: Selection): boolean {
    const fields = this.#questions.get(question);
    const lists = (field: string, item: string): boolean => fields?.get(field)?.split(', ').includes(item) === true;
    if (type === 'seen') return lists('Flags', 'seen') === (value === 'true');
    return lists('Owners', owner) && fields?.get('Value')?.trimEnd() === value.trimEnd();
  }

  /** Every question that takes an answer, once for each owner. */
  all(): Selection[] {
    const templates = readRecords('templates.dat');
    return [...this.#questions].flatMap(([question, fields]) => {
      const type = templates.get(fields.get('Template') ?? '')?.get('Type') ?? 'text';
      const owners = type === 'text' || type === 'title' ? [] : (fields.get('Owners')?.split(', ') ?? []);
      return owners.map((owner) => ({ owner, question, type, value: fields.get('Value') ?? '' }));
    });
  }
}

export function formatSelection({ owner, question, type, value }: Selection): string {
  if (![owner, question].every((word) => /^[^\s#]\S*$/.test(word)))
    throw new BrineError(`'${owner}' and '${question}' are not a package and a question, each of one word`);
  if (!TYPES.includes(type))
    throw new BrineError(`the type of ${question} is '${type}', not one of ${TYPES.join(', ')}`);
  // A backslash at its end would join the next line to it.
  if (/[\r\n]|\\$/.test(value)) throw new BrineError(`the value of ${question} is not one line`);
  return `${owner} ${question} ${type} ${value}\n`;
}

/** Reads a file as `debconf-set-selections` does, for which a second space already belongs to the value. */
export function parseSelections(text: string, path: string): Selection[] {
  const lines = text.replace(/\r\n?/g, '\n').replaceAll('\\\n', '').split('\n');
  return lines
    .filter((line) => !/^\s*(#|$)/.test(line))
    .map((line) => {
      const [, owner = '', question = '', type, value = ''] = /^\s*(\S+)\s+(\S+)\s+(\S+)(?:\s(.*))?$/.exec(line) ?? [];
      if (type === undefined) throw new BrineError(`in ${path}, '${line}' is not PACKAGE QUESTION TYPE VALUE`);
      // Spaces at the end are invisible, and would make `true` a word that debconf passes over.
      return { owner, question, type, value: value.trimEnd() };
    });
}
