import { BrineError, type Awaitable, type Dict } from '@brine/core';
import type { HostContext, NeedsPlan, Outcome, Plan, Resource } from '@brine/functions';
import { unlessDenied } from '../file/access';
import { Accounts } from '../host/accounts';
import { attempt, describeFailure, missingPrograms } from '../host/act';
import { onceThere } from '../plans';

/** One run of useradd or its kin. A password goes on standard input, where no other process can see it. */
export interface Step {
  readonly program: string;
  readonly options: readonly string[];
  /** The user or group. */
  readonly account?: string;
  readonly stdin?: string;
}

/** What a second look at the accounts shows. */
export interface Finding {
  readonly changes: Dict;
  /** What is still not as it was planned. */
  readonly unmet?: readonly string[];
}

export interface AccountChange {
  readonly steps: readonly Step[];
  readonly missing?: readonly Resource[];
  readonly prediction: NeedsPlan['pending'];
  readonly done: string;
  readonly review: (accounts: Accounts) => Awaitable<Finding>;
}

/** The options of which the value is given: `{ '-u': 7, '-s': undefined, '-r': true }` is `-u 7 -r`. */
export function optionsFrom(values: Readonly<Record<string, string | number | boolean | undefined>>): string[] {
  return Object.entries(values).flatMap(([option, value]) => {
    if (value === undefined || value === false) return [];
    return value === true ? [option] : [option, String(value)];
  });
}

export function planSteps(
  { steps, missing = [], prediction, done, review }: AccountChange,
  context: HostContext,
): Plan {
  const programs = missingPrograms(...new Set(steps.map(({ program }) => program)));
  return onceThere([...missing, ...programs], {
    kind: 'change',
    ...unlessDenied(process.geteuid?.() === 0 ? undefined : 'only root can change accounts', prediction),
    async apply(): Promise<Outcome> {
      const failure = await firstFailure(steps, context);
      const { changes, unmet = [] } = await review(new Accounts());
      const fault = failure ?? (unmet.length > 0 ? `These could not be changed: ${unmet.join(', ')}` : undefined);
      return { result: fault === undefined, comment: fault ?? done, changes };
    },
  });
}

async function firstFailure(steps: readonly Step[], context: HostContext): Promise<string | undefined> {
  for (const { program, options, account, stdin } of steps) {
    const answer = await attempt(program, account === undefined ? options : [...options, '--', account], context, {
      stdin,
    });
    if (answer.status !== 0) return describeFailure(program, answer);
  }
  return undefined;
}

export function checkLocal(kind: 'user' | 'group', name: string, accounts: Accounts): void {
  if (!accounts.isLocal(kind, name))
    throw new BrineError(`The ${kind} ${name} comes from a directory such as LDAP, and cannot be changed on this host`);
}

/** Those of the users or groups that do not exist. */
export async function missingAmong(
  kind: 'user' | 'group',
  names: Iterable<string>,
  accounts: Accounts,
): Promise<Resource[]> {
  const missing: Resource[] = [];
  for (const name of new Set(names)) if (!(await accounts[kind](name))) missing.push({ kind, name });
  return missing;
}
