import { andThen, deepCopy, repr } from '@brine/core';
import type { Awaitable, Dict, FileEntry, FileListing, FileSource, FunctionCaller, Value } from '@brine/core';
import type { MineQuery, MineReader } from '@brine/target';
import { sha256 } from '../roots/hashes';
import type { HostData } from '../scope';

export type DataName = 'grains' | 'pillar' | 'opts' | 'prevRet';

/** The minion that a compile is for. */
export interface Subject extends HostData {
  readonly id: string;
  readonly opts: Dict;
  readonly host: FunctionCaller;
  readonly mine?: MineReader | undefined;
}

/** What a compile can ask about its minion. With no `key`, it asks for the whole mapping. */
export type MinionQuestion =
  | readonly [about: 'id' | 'functions']
  | readonly [about: 'function', name: string]
  | readonly [about: DataName, key?: string];

export type FileQuestion =
  readonly [about: 'listing', saltenv: string] | readonly [about: 'entry' | 'contents', saltenv: string, path: string];

/** Questions with the answers that they got, each under a name that says what was asked. */
export type Answers<Question> = Map<string, { readonly question: Question; readonly answer: string }>;

export const ABSENT = 'absent';

export function askMinion(subject: Subject, [about, detail]: MinionQuestion): string {
  if (about === 'id') return subject.id;
  if (about === 'functions') return sha256([...subject.host.names()].join('\0'));
  if (about === 'function') return String(subject.host.has(detail));
  return fingerprint(detail === undefined ? subject[about] : subject[about]?.get(detail));
}

export function askFiles(files: FileSource, question: FileQuestion): Awaitable<string> {
  if (question[0] === 'listing') return andThen(files.list(question[1]), describeListing);
  const [about, saltenv, path] = question;
  return andThen(files.find(saltenv, path), (entry) =>
    about === 'entry' ? describeEntry(entry) : (entry?.hash ?? ABSENT),
  );
}

export function nameOfMineQuery({ expression, type, names, excludesAsker }: MineQuery): string {
  return JSON.stringify([expression, type, names, excludesAsker]);
}

/** The templates and the cache share one answer to each question, until a host call, which may be `mine.send`. */
export function askingOnce(mine: MineReader | undefined, host: FunctionCaller): Pick<Subject, 'mine' | 'host'> {
  if (!mine) return { host };
  const answers = new Map<string, Awaitable<Value>>();
  return {
    mine(query) {
      const name = nameOfMineQuery(query);
      const answer = answers.get(name) ?? mine(query);
      answers.set(name, answer);
      return andThen(answer, (value) => deepCopy(value));
    },
    host: {
      has: (fun) => host.has(fun),
      names: () => host.names(),
      call(call) {
        answers.clear();
        return host.call(call);
      },
    },
  };
}

export function describeListing({ files, directories, symlinks }: FileListing): string {
  return sha256(JSON.stringify([files, directories, [...symlinks]]));
}

export function describeEntry(entry: FileEntry | undefined): string {
  return entry ? `${entry.hash} ${entry.mode}` : ABSENT;
}

/** Python's printed form tells apart all that a template can: `1`, `1.0` and `True`, and the order of keys. */
export function fingerprint(value: Value | undefined): string {
  return value === undefined ? ABSENT : sha256(repr(value));
}
