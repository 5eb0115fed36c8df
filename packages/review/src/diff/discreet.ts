import { isDict, isList, maskPasswords, Redactor, type Secrets, type Value } from '@brine/core';
import { hidden } from '../inspect/notebook';
import type { Change, FieldChange } from './change';

const MASK = '<redacted>';
/** Arguments such as that of `user.present`, which a run does not print either. */
const PASSWORD = /(^|:|_)(password|passwd|pass)$/;

/** A change as it may be printed. */
export function discreetly(change: Change, secrets: Secrets): Change {
  const name = hidden(change.name, secrets);
  if (change.kind === 'order') return { ...change, name, after: change.after && hidden(change.after, secrets) };
  if (change.kind !== 'state') return { ...change, name, diff: hidden(change.diff, secrets) };
  const redactor = new Redactor(secrets);
  const shown = (value: Value | undefined) =>
    value === undefined ? undefined : withoutPasswords(redactor.value(value));
  const fields = change.fields.map((each): FieldChange => {
    const masked = (value: Value | undefined) =>
      PASSWORD.test(each.field) && typeof value === 'string' ? MASK : shown(value);
    return { field: hidden(each.field, secrets), old: masked(each.old), new: masked(each.new) };
  });
  return { ...change, name, fields };
}

function withoutPasswords(value: Value): Value {
  if (isList(value)) return value.map(withoutPasswords);
  if (isDict(value)) return new Map(Array.from(value, ([key, item]) => [key, withoutPasswords(item)]));
  return typeof value === 'string' ? maskPasswords(value) : value;
}
