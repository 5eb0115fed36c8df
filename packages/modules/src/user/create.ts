import { join, resolve } from 'node:path';
import { dict, type Dict } from '@brine/core';
import { cannot, type HostContext, type Plan, type Resource } from '@brine/functions';
import type { Accounts } from '../host/accounts';
import { readSystemFile } from '../host/query';
import {
  describeLocally,
  gecosFields,
  gecosText,
  hasUserGroups,
  sortedNames,
  takenUid,
  wantedGroups,
  type Wishes,
} from './account';
import { AGEING, asksOfShadow, REDACTED, shadowChanges, ShadowFile, shadowSteps, type ShadowChanges } from './shadow';
import { missingAmong, optionsFrom, planSteps, type Finding, type Step } from './tools';

const NO_PASSWORD = '!';

/** What a new user's groups will be. With no `primary`, useradd makes or chooses one. */
interface Grouping {
  readonly primary: string | undefined;
  readonly makesGroup: boolean;
  readonly others: readonly string[];
}

export async function planNewUser(wishes: Wishes, accounts: Accounts, context: HostContext): Promise<Plan> {
  const { name, createhome } = wishes;
  const grouping = await groupingFor(wishes, accounts);
  const { primary, makesGroup, others } = grouping;
  const clash = await takenUid(wishes, accounts);
  if (clash) return cannot(clash);
  // To join it unasked could make a user called docker or admin a powerful one.
  if (makesGroup && (await accounts.group(name)))
    return cannot(`There is a group ${name} already. To make it the primary group of the user, set gid to ${name}`);

  const home = wishes.home ?? usualHome(name);
  const shadow = shadowChanges({ passwd: NO_PASSWORD }, wishes);
  const creates: Resource[] = [{ kind: 'user', name }];
  if (makesGroup) creates.push({ kind: 'group', name });
  if (createhome) creates.push({ kind: 'directory', name: home });
  const alters = createhome ? [{ path: resolve(home), becomes: 'unknown' } as const] : [];
  const changes = new Map([...(await foresee({ ...wishes, home }, grouping, accounts)), ...reportOf(shadow, wishes)]);
  return planSteps(
    {
      steps: [useradd(wishes, grouping), ...shadowSteps(name, NO_PASSWORD, shadow, wishes)],
      missing: await missingAmong('group', sortedNames([primary, ...others]), accounts),
      prediction: { comment: `User ${name} would be created`, changes, creates, alters },
      done: `New user ${name} created`,
      review: (fresh) => review(wishes, shadow, fresh),
    },
    context,
  );
}

async function groupingFor(wishes: Wishes, accounts: Accounts): Promise<Grouping> {
  const { name, gid, usergroup } = wishes;
  const others = await wantedGroups(wishes, accounts);
  const joinsOwnGroup = usergroup
    ? (await accounts.group(name)) !== undefined
    : usergroup === undefined && others.includes(name);
  const primary = gid ?? (joinsOwnGroup ? name : undefined);
  const makesGroup = primary === undefined && (usergroup ?? hasUserGroups());
  return { primary, makesGroup, others: others.filter((group) => !makesGroup || group !== name) };
}

function usualHome(name: string): string {
  return join(/^HOME=(.+)$/m.exec(readSystemFile('/etc/default/useradd') ?? '')?.[1] ?? '/home', name);
}

function useradd(wishes: Wishes, { primary, makesGroup, others }: Grouping): Step {
  const options = optionsFrom({
    '-u': wishes.uid ?? undefined,
    '-o': typeof wishes.uid === 'number' && wishes.unique === false,
    '-g': primary,
    '-G': others.length > 0 && others.join(','),
    [makesGroup ? '-U' : '-N']: true,
    '-d': wishes.home ?? undefined,
    [wishes.createhome ? '-m' : '-M']: true,
    '-s': wishes.shell ?? undefined,
    '-c': gecosText(gecosFields('', wishes)),
    '-r': wishes.system,
    '-l': wishes.nologinit,
  });
  return { program: 'useradd', options, account: wishes.name };
}

async function foresee(wishes: Wishes, { primary, makesGroup, others }: Grouping, accounts: Accounts): Promise<Dict> {
  const { name, uid = null, home = null, shell = null } = wishes;
  const group = primary === undefined ? undefined : await accounts.group(primary);
  const isNumber = /^\d+$/.test(primary ?? '');
  const groupName = makesGroup ? name : (group?.name ?? (isNumber ? undefined : primary));
  const groups = groupName === undefined ? null : sortedNames([groupName, ...others, ...accounts.localGroupsOf(name)]);
  const gid = group?.gid ?? (isNumber ? Number(primary) : null);
  return dict({ gid, groups, home, name, passwd: 'x', shell, uid, ...gecosFields('', wishes) });
}

/** What a new user's `changes` hold beyond the account. As in Salt, a home that is not made is empty there. */
function reportOf({ passwd }: ShadowChanges, wishes: Wishes): Dict {
  return dict({
    home: wishes.createhome ? undefined : '',
    password: passwd && REDACTED,
    ...Object.fromEntries(AGEING.map(({ argument }) => [argument, wishes[argument] ?? undefined])),
  });
}

async function review(wishes: Wishes, shadow: ShadowChanges, accounts: Accounts): Promise<Finding> {
  const user = await accounts.user(wishes.name);
  if (!user) return { changes: dict(), unmet: ['the user, who does not exist'] };
  const entry = asksOfShadow(wishes) ? new ShadowFile().entries.get(wishes.name) : undefined;
  const unmet: string[] = AGEING.filter(
    ({ field, argument }) => (wishes[argument] ?? entry?.[field]) !== entry?.[field],
  ).map(({ argument }) => argument);
  if (shadow.passwd !== undefined && shadow.passwd !== entry?.passwd) unmet.push('password');
  const report = [...reportOf(shadow, wishes)].filter(([key]) => !unmet.some((each) => each === key));
  return { changes: new Map([...(await describeLocally(user, accounts)), ...report]), unmet };
}
