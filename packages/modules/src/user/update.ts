import { BrineError, dict, equals, str, type Dict } from '@brine/core';
import { alreadyRight, type HostContext, type Plan, type Resource } from '@brine/functions';
import type { Accounts, User } from '../host/accounts';
import { entryAt } from '../host/paths';
import {
  describeLocally,
  describeUser,
  gecosFields,
  gecosText,
  sortedNames,
  takenUid,
  wantedGroups,
  type Wishes,
} from './account';
import { asksOfShadow, REDACTED, shadowChanges, ShadowFile, shadowSteps, type ShadowEntry } from './shadow';
import { checkLocal, missingAmong, optionsFrom, planSteps, type Finding, type Step } from './tools';

/** What is known of the host's accounts. */
export interface Records {
  readonly accounts: Accounts;
  readonly shadow: ShadowFile;
}

export async function planUserUpdate(
  user: User,
  wishes: Wishes,
  records: Records,
  context: HostContext,
): Promise<Plan> {
  const { accounts } = records;
  const { name } = user;
  const primary = await wantedPrimary(user, wishes, accounts);
  const target = await wantedAccount(user, primary, wishes, accounts);
  const { joins, leaves, groups } = await membershipChanges(user, target, wishes, accounts);
  const entry = shadowEntryOf(name, wishes, records);
  const shadow = entry ? shadowChanges(entry, wishes) : {};
  const makesHome = wishes.createhome === true && target.home.startsWith('/') && !entryAt(target.home);
  const steps = [
    ...usermod(user, target, primary, wishes, accounts),
    ...joins.map((account) => ({ program: 'gpasswd', options: ['-a', name], account })),
    ...leaves.map((account) => ({ program: 'gpasswd', options: ['-d', name], account })),
    ...(entry ? shadowSteps(name, entry.passwd, shadow, wishes) : []),
    ...(makesHome ? [homeMaker(target, primary)] : []),
  ];
  if (steps.length === 0) return alreadyRight(`User ${name} is present and up to date`);

  const before = stateOf(await describeLocally(user, accounts), entry);
  const primaryName = (await accounts.group(primary))?.name ?? (Number.isNaN(target.gid) ? primary : undefined);
  const due = differences(
    before,
    stateOf(describeUser(target, sortedNames([primaryName, ...groups])), entry && { ...entry, ...shadow }),
  );
  if (Number.isNaN(target.gid)) due.set('gid', null);
  // A home that is only made, and not moved, would show in no field.
  if (makesHome) due.set('home', target.home);
  const creates: Resource[] = makesHome ? [{ kind: 'directory', name: target.home }] : [];
  return planSteps(
    {
      steps,
      missing: await missingAmong('group', target.gid === user.gid ? joins : [primary, ...joins], accounts),
      prediction: { comment: `User ${name} would be updated`, changes: redacted(due), creates },
      done: `Updated user ${name}`,
      review: (fresh) => review({ name, before, due, newHome: makesHome ? target.home : undefined }, wishes, fresh),
    },
    context,
  );
}

/** The name or number of the primary group. */
async function wantedPrimary(user: User, { gid, usergroup }: Wishes, accounts: Accounts): Promise<string> {
  return gid ?? (usergroup && (await accounts.group(user.name)) ? user.name : String(user.gid));
}

/** The account as it should be. Its gid is NaN while the group is yet to be made. */
async function wantedAccount(user: User, primary: string, wishes: Wishes, accounts: Accounts): Promise<User> {
  const uid = wishes.uid ?? user.uid;
  const gid = /^\d+$/.test(primary) ? Number(primary) : ((await accounts.group(primary))?.gid ?? NaN);
  const refusal = (field: string, from: number, to: string | number): BrineError =>
    new BrineError(
      `Changing ${field} (${from} -> ${to}) is not permitted unless allow_${field}_change is True. Files outside the home keep their owner`,
    );
  if (uid !== user.uid && !wishes.allow_uid_change) throw refusal('uid', user.uid, uid);
  if (gid !== user.gid && !wishes.allow_gid_change) throw refusal('gid', user.gid, primary);
  const clash = uid === user.uid ? undefined : await takenUid(wishes, accounts);
  if (clash) throw new BrineError(clash);
  const gecos = gecosText(gecosFields(user.gecos, wishes));
  const keepsGecos = gecos === gecosText(gecosFields(user.gecos));
  return {
    ...user,
    uid,
    gid,
    gecos: keepsGecos ? user.gecos : gecos,
    home: wishes.home ?? user.home,
    shell: wishes.shell ?? user.shell,
  };
}

/** The local groups to join and to leave, and those that then list the user. The primary one needs no listing. */
async function membershipChanges(user: User, target: User, wishes: Wishes, accounts: Accounts) {
  const { name } = user;
  const present = accounts.localGroupsOf(name);
  const wanted = await wantedGroups(wishes, accounts);
  const joins: string[] = [];
  for (const key of wanted.filter((each) => !present.includes(each))) {
    const group = await accounts.group(key);
    if (group && (group.gid === target.gid || group.members.includes(name))) continue;
    if (group && !accounts.isLocal('group', key)) {
      // A directory may be set to list no members.
      if ((await accounts.groupsOf(user)).includes(group.gid)) continue;
      checkLocal('group', key, accounts);
    }
    joins.push(key);
  }
  const isComplete = wishes.groups !== undefined || (await someExists(wishes.optional_groups ?? [], accounts));
  const leaves: string[] = [];
  for (const key of wishes.remove_groups && isComplete ? present : [])
    if (key !== name && !wanted.includes(key) && (await accounts.group(key))?.gid !== target.gid) leaves.push(key);
  return { joins, leaves, groups: [...present.filter((key) => !leaves.includes(key)), ...joins] };
}

async function someExists(groups: readonly string[], accounts: Accounts): Promise<boolean> {
  return (await missingAmong('group', groups, accounts)).length < new Set(groups).size;
}

function shadowEntryOf(name: string, wishes: Wishes, { accounts, shadow }: Records): ShadowEntry | undefined {
  if (!asksOfShadow(wishes)) return undefined;
  checkLocal('user', name, accounts);
  // chpasswd and chage add the line that a user lacks.
  return shadow.entries.get(name) ?? { passwd: '!', lstchg: -1, min: -1, max: -1, warn: -1, inact: -1, expire: -1 };
}

function usermod(user: User, target: User, primary: string, wishes: Wishes, accounts: Accounts): Step[] {
  const changed = <Field extends keyof User>(field: Field) =>
    target[field] === user[field] ? undefined : target[field];
  const options = optionsFrom({
    '-u': changed('uid'),
    '-o': target.uid !== user.uid && wishes.unique === false,
    '-g': target.gid !== user.gid && primary,
    '-d': changed('home'),
    '-m': target.home !== user.home && wishes.persist,
    '-s': changed('shell'),
    '-c': changed('gecos'),
  });
  if (options.length === 0) return [];
  checkLocal('user', user.name, accounts);
  return [{ program: 'usermod', options, account: user.name }];
}

function homeMaker({ uid, home }: User, primary: string): Step {
  return { program: 'install', options: ['-d', '-m', '0755', '-o', String(uid), '-g', primary, '--', home] };
}

/** All that is compared of an account. `passwd` is the hash, if that has been read. */
function stateOf(info: Dict, entry: ShadowEntry | undefined): Dict {
  return new Map([...info, ...dict({ ...entry })]);
}

function differences(before: Dict, after: Dict): Dict {
  return new Map([...after].filter(([key, value]) => !equals(before.get(key) ?? null, value)));
}

function redacted(changes: Dict): Dict {
  return changes.has('passwd') ? new Map([...changes, ['passwd', REDACTED]]) : changes;
}

interface Planned {
  readonly name: string;
  readonly before: Dict;
  readonly due: Dict;
  readonly newHome: string | undefined;
}

async function review({ name, before, due, newHome }: Planned, wishes: Wishes, accounts: Accounts): Promise<Finding> {
  const user = await accounts.user(name);
  if (!user) throw new BrineError(`The user ${name} has vanished`);
  const after = stateOf(
    await describeLocally(user, accounts),
    shadowEntryOf(name, wishes, { accounts, shadow: new ShadowFile() }),
  );
  const changes = differences(before, after);
  if (newHome !== undefined && entryAt(newHome)) changes.set('home', newHome);
  // The date that comes with a new password is the system's to choose.
  const unmet = [...differences(after, due).keys()].filter(
    (key) => key !== 'lstchg' || typeof wishes.date === 'number',
  );
  return { changes: redacted(changes), unmet: unmet.map(str) };
}
