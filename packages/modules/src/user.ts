import { compareText, dict } from '@brine/core';
import { defineQuery, required, text, type HostFunction } from '@brine/functions';
import { Accounts, type User } from './host/accounts';

async function groupNames(user: User, accounts: Accounts): Promise<string[]> {
  const groups = await Promise.all((await accounts.groupsOf(user)).map((gid) => accounts.group(gid)));
  return [...new Set(groups.flatMap((group) => (group ? [group.name] : [])))].sort(compareText);
}

export const userFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'user.info',
    summary: "Returns a user's account, which is empty when there is no such user.",
    parameters: { name: required(text, 'The name of the user.') },
    refuses: ['root'],
    async run({ name }) {
      const accounts = new Accounts();
      const user = await accounts.user(name);
      if (!user) return dict();
      const { gid, home, password: passwd, shell, uid } = user;
      const [fullname = '', roomnumber = '', workphone = '', homephone = '', ...others] = user.gecos.split(',');
      const contact = { fullname, roomnumber, workphone, homephone, other: others.join(',') };
      return dict({
        gid,
        groups: await groupNames(user, accounts),
        home,
        name: user.name,
        passwd,
        shell,
        uid,
        ...contact,
      });
    },
  }),
  defineQuery({
    name: 'user.list_users',
    summary: 'Lists the names of all users.',
    parameters: {},
    refuses: ['root'],
    run: async () => (await new Accounts().userNames()).sort(compareText),
  }),
];
