import { repr, type Place, type Value } from '@brine/core';

export type Verb = 'added' | 'removed' | 'changed';

/** One argument, or a key inside one, as `context:port`. It has no `old` if it is new, and no `new` if it is gone. */
export interface FieldChange {
  readonly field: string;
  readonly old?: Value | undefined;
  readonly new?: Value | undefined;
}

export type Change =
  | {
      readonly kind: 'state';
      readonly verb: Verb;
      /** As in `file.managed: motd`. */
      readonly name: string;
      readonly place: Place | undefined;
      readonly fields: readonly FieldChange[];
    }
  | { readonly kind: 'order'; readonly name: string; readonly after: string | undefined }
  /** A `source` is a file of the tree that could not be rendered, and is compared as it is written. */
  | { readonly kind: 'file' | 'source'; readonly verb: Verb; readonly name: string; readonly diff: string };

/** Two diffs that add and remove the same lines are one change, though the lines around may name each host. */
export function keyOfChange(change: Change): string {
  const { kind, name } = change;
  if (kind === 'order') return [kind, name, change.after].join('\0');
  if (kind !== 'state') return [kind, name, change.verb, change.diff.replace(/^[ @].*\n/gm, '')].join('\0');
  const fields = change.fields.map((each) => [
    each.field,
    ...[each.old, each.new].map((value) => (value === undefined ? '' : repr(value))),
  ]);
  return [kind, name, change.verb, ...fields.flat()].join('\0');
}
