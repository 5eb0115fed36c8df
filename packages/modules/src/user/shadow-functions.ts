import { dict } from '@brine/core';
import { defineHost, defineQuery, flag, oneOf, optional, required, text, type HostFunction } from '@brine/functions';
import { sortedNames } from './account';
import { hashPassword } from './crypt';
import { changeUser } from './functions';
import { passwordParameters, userName as name } from './parameters';
import { AGEING, ShadowFile } from './shadow';
import { day, days } from './types';

const refuses = ['root'];
const NOBODY = { name: '', passwd: '', lstchg: '', min: '', max: '', warn: '', inact: '', expire: '' };

const SWITCHES = [
  { fun: 'del_password', summary: 'Lets a user log in with no password.', wish: { empty_password: true } },
  { fun: 'lock_password', summary: "Locks a user's password.", wish: { password_lock: true } },
  { fun: 'unlock_password', summary: "Unlocks a user's password, if there is one.", wish: { password_lock: false } },
];

export const shadowFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'shadow.info',
    summary: "Returns a user's password hash and its ageing. Each field is empty when /etc/shadow has no such user.",
    parameters: { name: required(text, 'The name of the user.') },
    refuses,
    run(args) {
      const entry = new ShadowFile().entries.get(args.name);
      return dict(entry ? { name: args.name, ...entry } : NOBODY);
    },
  }),
  defineQuery({
    name: 'shadow.list_users',
    summary: 'Lists the names of the users in /etc/shadow.',
    parameters: {},
    refuses,
    run: () => sortedNames(new ShadowFile().entries.keys()),
  }),
  defineQuery({
    name: 'shadow.default_hash',
    summary: 'Returns what stands for the password of a user who has none.',
    parameters: {},
    run: () => '!',
  }),
  defineQuery({
    name: 'shadow.gen_password',
    summary: 'Returns the hash of a password, as /etc/shadow holds it.',
    parameters: {
      password: required(text, 'The password.'),
      crypt_salt: optional(text, 'The salt. By default it is random.'),
      algorithm: optional(oneOf('sha512', 'sha256'), 'The method.', 'sha512'),
    },
    run: ({ password, algorithm, crypt_salt }) => hashPassword(password, algorithm, crypt_salt),
  }),
  defineHost({
    name: 'shadow.set_password',
    summary: "Sets a user's password to a hash.",
    parameters: {
      name,
      password: required(text, 'The hash.'),
      use_usermod: optional(flag, 'Has no effect, since usermod would show the hash on its command line.'),
    },
    refuses,
    run: (args, context) => changeUser({ ...args, empty_password: args.password === '' }, context),
  }),
  ...SWITCHES.map(({ fun, summary, wish }) =>
    defineHost({
      name: `shadow.${fun}`,
      summary,
      parameters: { name },
      refuses,
      run: (args, context) => changeUser({ ...args, ...wish }, context),
    }),
  ),
  ...AGEING.map(({ argument }) => {
    const { description } = passwordParameters[argument];
    return defineHost({
      name: `shadow.set_${argument}`,
      summary: `Sets the '${argument}' of a user's password ageing.`,
      parameters: {
        name,
        [argument]: required(argument.endsWith('days') ? days : day, description.replace(/\. .*/, '.')),
      },
      refuses,
      run: changeUser,
    });
  }),
];
