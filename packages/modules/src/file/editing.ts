import { BrineError, dict, type Dict, type Value } from '@brine/core';
import { flag, optional, required, text, type HostContext, type Plan, type ValueType } from '@brine/functions';
import { applyNow } from './edit';
import type { TextFile } from './text-file';

const USUAL_ENDING = '.bak';

/** None turns a backup off, where for other arguments it stands for the default. */
const backupEnding: ValueType<string> = {
  label: 'an ending such as .bak, or False',
  read(value) {
    const isOn = value === null ? false : flag.read(value);
    if (isOn !== undefined) return isOn ? USUAL_ENDING : '';
    return typeof value === 'string' && !value.includes('/') ? value : undefined;
  },
};

export const filePath = required(text, 'The path of the file.');
export const backup = optional(backupEnding, 'The ending under which the old file is kept beside it.', USUAL_ENDING);
export const show_changes = optional(flag, 'Whether the return shows the diff.', true);
export const dry_run = optional(flag, 'Whether to return the diff and change nothing.', false);

/** The `changes` of an edit whose diff is not to be shown. */
export function hiddenChanges(args: { readonly show_changes: boolean }): Dict | undefined {
  return args.show_changes ? undefined : dict({ diff: true });
}

export function refuseBinary({ bytes }: TextFile, path: string): void {
  if (bytes.subarray(0, 512).includes(0)) throw new BrineError(`${path} is a binary file, or is in UTF-16`);
}

/** Carries out an edit for an execution function, and gives its diff if anything was due. */
export async function diffOfEdit(plan: Plan, context: HostContext, isDry = false): Promise<Value | undefined> {
  const { changes } = isDry && plan.kind === 'change' ? plan : await applyNow(plan, context);
  return changes.get('diff');
}

/** The same text, ready for another line to follow it. */
export function ended(lines: string): string {
  return lines === '' || lines.endsWith('\n') ? lines : `${lines}\n`;
}

/** Python's `lstrip`. */
export function withoutLeading(characters: string, line: string): string {
  let start = 0;
  while (start < line.length && characters.includes(line.charAt(start))) start++;
  return line.slice(start);
}
