import type { Session } from './connection';

export const CHANGE_KINDS = ['keys', 'data', 'mine', 'presence'] as const;
export type ChangeKind = (typeof CHANGE_KINDS)[number];

export interface Transaction extends Session {
  /** The master that writes. */
  readonly masterId: string;
  /** Tells every master, as the transaction ends. */
  announce(kind: ChangeKind, minions: Iterable<string>): void;
}

/** A kind of write, of which any number take the same few statements. */
export interface WriteKind<Input, Output> {
  /** The minions whose rows it touches, or undefined if it may touch any. */
  minionsOf(input: Input): readonly string[] | undefined;
  bytesOf?(input: Input): number;
  /** Gives the result of each input, or the error that refuses it. No two of them touch the same minion. */
  apply(transaction: Transaction, inputs: readonly Input[]): Promise<readonly (Output | Error)[]> | Promise<void>;
}

export interface Write<Input = unknown, Output = unknown> {
  readonly kind: WriteKind<Input, Output>;
  readonly input: Input;
  readonly bytes: number;
  resolve(output: Output): void;
  reject(error: unknown): void;
}

/** A write that shares its statements with no other. */
export function alone<Input, Output>(
  apply: (transaction: Transaction, input: Input) => Promise<Output>,
): WriteKind<Input, Output> {
  return {
    minionsOf: () => undefined,
    apply: (transaction, inputs) => Promise.all(inputs.map((input) => apply(transaction, input))),
  };
}

export interface WriteGroup {
  readonly kind: Write['kind'];
  readonly writes: Write[];
}

/** Gathers writes by kind. One overtakes another only if they touch different minions. */
export function groupWrites(writes: readonly Write[]): WriteGroup[] {
  const groups: WriteGroup[] = [];
  const firstFreeGroup = new Map<string, number>();
  let firstOpenGroup = 0;
  for (const write of writes) {
    const { kind } = write;
    const minions = kind.minionsOf(write.input);
    let at =
      minions?.reduce((first, id) => Math.max(first, firstFreeGroup.get(id) ?? 0), firstOpenGroup) ?? groups.length;
    while (at < groups.length && groups[at]?.kind !== kind) at++;
    (groups[at] ??= { kind, writes: [] }).writes.push(write);
    if (minions) for (const id of minions) firstFreeGroup.set(id, at + 1);
    else firstOpenGroup = at + 1;
  }
  return groups;
}
