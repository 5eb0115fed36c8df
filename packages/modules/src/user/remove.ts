import { readdirSync } from 'node:fs';
import { dict, type Dict } from '@brine/core';
import { alreadyRight, type HostContext, type Plan } from '@brine/functions';
import type { Accounts, User } from '../host/accounts';
import { targetAt } from '../host/paths';
import { hasUserGroups } from './account';
import { checkLocal, optionsFrom, planSteps } from './tools';

interface Removal {
  readonly name: string;
  readonly purge: boolean;
  readonly force: boolean;
}

export async function planUserRemoval(
  { name, purge, force }: Removal,
  accounts: Accounts,
  context: HostContext,
): Promise<Plan> {
  const user = await accounts.user(name);
  if (!user) return alreadyRight(`User ${name} is not present`);
  checkLocal('user', name, accounts);
  const hadGroup = accounts.isLocal('group', name);
  const report = (withGroup: boolean): Dict =>
    new Map([...(withGroup ? [`${name} group`] : []), name].map((key) => [key, 'removed']));
  // An earlier state may be about to stop them.
  const isBusy = !force && hasProcesses(user);
  const comment = `User ${name} would be removed${isBusy ? ', but not while processes run as that user' : ''}`;
  const changes = report(await losesGroup(user, force, accounts));
  return planSteps(
    {
      steps: [{ program: 'userdel', options: optionsFrom({ '-r': purge, '-f': force }), account: name }],
      prediction: { comment, changes, expected: isBusy ? null : true },
      done: `Removed user ${name}`,
      review(fresh) {
        if (fresh.isLocal('user', name)) return { changes: dict(), unmet: ['the user, who still exists'] };
        return { changes: report(hadGroup && !fresh.isLocal('group', name)) };
      },
    },
    context,
  );
}

/** userdel takes a user's own group along, unless somebody else has a use for it. */
async function losesGroup({ name, gid }: User, force: boolean, accounts: Accounts): Promise<boolean> {
  const group = hasUserGroups() && accounts.isLocal('group', name) ? await accounts.group(name) : undefined;
  if (group?.gid !== gid || group.members.some((member) => member !== name)) return false;
  return force || accounts.localUsers().every((other) => other.name === name || other.gid !== gid);
}

function hasProcesses({ uid }: User): boolean {
  const entries = targetAt('/proc/self') ? readdirSync('/proc') : [];
  return entries.some((entry) => /^\d+$/.test(entry) && targetAt(`/proc/${entry}`)?.uid === uid);
}
