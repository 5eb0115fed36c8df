import { BrineError, dict } from '@brine/core';
import type { ChangePlan, HostContext, Plan, ValueType } from '@brine/functions';
import { act, missingPrograms } from '../host/act';
import { fileAt } from '../host/paths';
import { onceThere } from '../plans';
import { inSteps } from '../steps';

/** Those that chattr can set and clear. `e` only says how the file is stored. */
const SETTABLE = /[aAcCdDijPsStTu]/g;
/** With these, not even root can replace a file or change its mode. */
const LOCKS = /[ai]/;

export const attributeLetters: ValueType<string> = {
  label: 'letters such as i or ad',
  read: (value) =>
    typeof value === 'string' && /^e?$/.test(value.replace(SETTABLE, '')) ? settable(value) : undefined,
};

/** `plan`, followed by giving the file exactly these attributes. A locked file is unlocked for the time of the change. */
export async function withAttributes(plan: Plan, path: string, wanted: string, context: HostContext): Promise<Plan> {
  const missing = missingPrograms('lsattr', 'chattr');
  const old = missing.length === 0 ? await attributesOf(path, context) : '';
  const kept = plan.kind === 'change' && old !== '' ? keeping(old, plan, path, context) : plan;
  if (old === wanted) return kept;
  const changes = dict({ attrs: dict({ old, new: wanted }) });
  const correction = onceThere(missing, {
    kind: 'change',
    comment: `The attributes of ${path} would be changed`,
    changes,
    async apply() {
      await setAttributes(path, wanted, context);
      return { result: true, comment: `File ${path} updated`, changes };
    },
  });
  return inSteps([kept, correction], kept.comment);
}

function keeping(letters: string, plan: ChangePlan, path: string, context: HostContext): ChangePlan {
  return {
    ...plan,
    async apply(functions) {
      if (LOCKS.test(letters)) await act('chattr', ['-ai', path], context);
      try {
        return await plan.apply(functions);
      } finally {
        await setAttributes(path, letters, context);
      }
    },
  };
}

function settable(letters: string): string {
  return [...new Set(letters.match(SETTABLE))].sort().join('');
}

async function attributesOf(path: string, context: HostContext): Promise<string> {
  if (!fileAt(path)) return '';
  return settable((await act('lsattr', [path], context)).stdout.split(' ')[0] ?? '');
}

async function setAttributes(path: string, wanted: string, context: HostContext): Promise<void> {
  const present = await attributesOf(path, context);
  if (present === wanted) return;
  const surplus = present.replace(/./g, (letter) => (wanted.includes(letter) ? '' : letter));
  const operations = [`-${surplus}`, `+${wanted}`].filter((operation) => operation.length > 1);
  await act('chattr', [...operations, path], context);
  if ((await attributesOf(path, context)) !== wanted)
    throw new BrineError(`the file system of ${path} does not keep the attributes '${wanted}'`);
}
