import { str } from '../values/print';
import { isBytes, isDict, isFloat, isInt, isList, type Value } from '../values/value';

/** A value as a secret is held. A boolean, None, list or mapping is never one. */
export function textOf(value: Value): string | undefined {
  if (typeof value === 'string') return value;
  if (isBytes(value)) return Buffer.from(value).toString('latin1');
  return isInt(value) || isFloat(value) ? str(value) : undefined;
}

/** The texts, numbers and bytes in `value`, in order and as text. */
export function leavesOf(value: Value, { withKeys = false } = {}): string[] {
  const leaves: string[] = [];
  const seen = new Set<Value>();
  const visit = (part: Value): void => {
    const text = textOf(part);
    if (text !== undefined) leaves.push(text);
    else if (seen.has(part)) return;
    else if (isList(part) || isDict(part)) {
      seen.add(part);
      for (const [key, item] of part.entries()) {
        if (withKeys && isDict(part)) visit(key);
        visit(item);
      }
    }
  };
  visit(value);
  return leaves;
}

/** Those of `secrets` that `value` holds as they are. Whoever has the value learns nothing from being told them. */
export function secretsIn(value: Value, secrets: readonly string[]): string[] {
  if (secrets.length === 0) return [];
  const leaves = new Set(leavesOf(value, { withKeys: true }).map((leaf) => leaf.trim()));
  const all = [...leaves].join('\0');
  return secrets.filter((secret) => leaves.has(secret) || all.includes(secret));
}
