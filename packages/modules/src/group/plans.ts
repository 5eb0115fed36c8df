import { BrineError, dict, equals, type Dict } from '@brine/core';
import { alreadyRight, cannot, type HostContext, type Plan, type Resource } from '@brine/functions';
import type { Accounts, Group } from '../host/accounts';
import { checkLocal, missingAmong, optionsFrom, planSteps, type Finding, type Step } from '../user/tools';

/** What is asked of a group. What is left out stays as it is, or is the system's to choose. */
export interface GroupWishes {
  readonly name: string;
  readonly gid?: number | null | undefined;
  readonly system?: boolean;
  readonly non_unique?: boolean;
  readonly members?: readonly string[] | undefined;
  readonly addusers?: readonly string[] | undefined;
  readonly delusers?: readonly string[] | undefined;
  /** Whether an earlier state is to make a user. */
  readonly isComing?: (user: string) => boolean;
}

/** How a group differs from what is asked. */
interface Gap {
  readonly gid: number | undefined;
  readonly addusers: string[];
  readonly delusers: string[];
}

/** Salt's changes say no more than this of a group that exists, so the comment has the details. */
const UPDATED = { Final: 'All changes applied successfully' };

export function describeGroup({ name, password, gid, members }: Group): Dict {
  return dict({ name, passwd: password, gid, members });
}

export async function planGroup(wishes: GroupWishes, accounts: Accounts, context: HostContext): Promise<Plan> {
  const { name } = wishes;
  checkConsistent(wishes);
  const group = await accounts.group(name);
  const gap = gapOf(group, wishes);
  if (group && wordsFor(gap).length === 0) return alreadyRight(`Group ${name} is present and up to date`);
  if (group) checkLocal('group', name, accounts);
  const holder = gap.gid === undefined || wishes.non_unique ? undefined : await accounts.group(gap.gid);
  if (holder) return cannot(`The gid ${holder.gid} for ${name} is taken by the group ${holder.name}`);

  const details = wordsFor(gap).join('; ');
  const creates = [name, ...(gap.gid === undefined ? [] : [String(gap.gid)])].map((key): Resource => ({
    kind: 'group',
    name: key,
  }));
  const made = dict({ name, passwd: 'x', gid: gap.gid ?? null, members: gap.addusers });
  const absent = await missingAmong('user', gap.addusers, accounts);
  const lacking = new Set(absent.map((user) => user.name));
  const joiners = [...gap.addusers.filter((user) => !lacking.has(user)), ...lacking];
  const steps = stepsFor({ ...gap, addusers: joiners }, wishes, group !== undefined);
  // A member who does not exist holds nothing else back: that user may need this group, and others must still leave it.
  const triesAnyway = steps.length > lacking.size && [...lacking].some((user) => !wishes.isComing?.(user));
  const doubt = triesAnyway ? `, but that fails unless these users exist by then: ${[...lacking].join(', ')}` : '';
  const expected = triesAnyway ? null : true;
  return planSteps(
    {
      steps,
      missing: triesAnyway ? [] : absent,
      prediction: group
        ? { comment: `Group ${name} would be updated (${details})${doubt}`, changes: dict(UPDATED), creates, expected }
        : { comment: `Group ${name} would be created${doubt}`, changes: made, creates, expected },
      done: group ? `Updated group ${name} (${details})` : `New group ${name} created`,
      review: async (fresh) => review(group, await fresh.group(name), wishes),
    },
    context,
  );
}

function review(before: Group | undefined, now: Group | undefined, wishes: GroupWishes): Finding {
  if (!now) return { changes: dict(), unmet: ['the group, which does not exist'] };
  const unmet = wordsFor(gapOf(now, wishes));
  if (!before) return { changes: describeGroup(now), unmet };
  if (unmet.length === 0) return { changes: dict(UPDATED) };
  return { changes: equals(describeGroup(before), describeGroup(now)) ? dict() : dict({ Failed: unmet }), unmet };
}

export async function planGroupRemoval(name: string, accounts: Accounts, context: HostContext): Promise<Plan> {
  const group = await accounts.group(name);
  if (!group) return alreadyRight('Group not present');
  checkLocal('group', name, accounts);
  // An earlier state may be about to remove that user.
  const user = accounts.localUsers().find(({ gid }) => gid === group.gid);
  const comment = `Group ${name} would be removed${user ? `, but not while it is the primary group of ${user.name}` : ''}`;
  const changes: Dict = new Map([[name, '']]);
  return planSteps(
    {
      steps: [{ program: 'groupdel', options: [], account: name }],
      prediction: { comment, changes, expected: user ? null : true },
      done: `Removed group ${name}`,
      review: (fresh) =>
        fresh.isLocal('group', name) ? { changes: dict(), unmet: ['the group, which still exists'] } : { changes },
    },
    context,
  );
}

function checkConsistent({ members, addusers = [], delusers = [] }: GroupWishes): void {
  if (members && addusers.length + delusers.length > 0)
    throw new BrineError('members cannot be given together with addusers or delusers');
  const torn = addusers.find((user) => delusers.includes(user));
  if (torn !== undefined) throw new BrineError(`${torn} is in both addusers and delusers`);
}

function gapOf(group: Group | undefined, { gid, members, addusers = [], delusers = [] }: GroupWishes): Gap {
  const present = new Set(group?.members);
  const wanted = new Set(members ?? addusers);
  return {
    gid: gid === group?.gid ? undefined : (gid ?? undefined),
    addusers: [...wanted].filter((user) => !present.has(user)),
    delusers: [...present].filter((user) => (members ? !wanted.has(user) : delusers.includes(user))),
  };
}

function wordsFor({ gid, addusers, delusers }: Gap): string[] {
  const parts = Object.entries({
    gid: String(gid ?? ''),
    addusers: addusers.join(', '),
    delusers: delusers.join(', '),
  });
  return parts.filter(([, value]) => value !== '').map(([key, value]) => `${key}: ${value}`);
}

function stepsFor({ gid, addusers, delusers }: Gap, wishes: GroupWishes, exists: boolean): Step[] {
  const { name: account, system, non_unique } = wishes;
  const options = optionsFrom({ '-g': gid, '-o': gid !== undefined && non_unique, '-r': !exists && system });
  const steps: Step[] = [];
  if (!exists || gid !== undefined) steps.push({ program: exists ? 'groupmod' : 'groupadd', options, account });
  // One at a time, since setting the whole list fails on a member who is there but no longer a user.
  for (const user of delusers) steps.push({ program: 'gpasswd', options: ['-d', user], account });
  for (const user of addusers) steps.push({ program: 'gpasswd', options: ['-a', user], account });
  return steps;
}
