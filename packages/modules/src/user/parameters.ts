import { anything, flag, optional, required, text, type ValueType } from '@brine/functions';
import {
  accountName,
  accountNumber,
  day,
  days,
  gecosField,
  groupKey,
  lastGecosField,
  orBlank,
  pathField,
  several,
} from './types';

export const userName = required(accountName, 'The name of the user.');

const onlyFalse: ValueType<boolean> = {
  label: "False, since Brine does not use libuser's commands",
  read: (value) => (flag.read(value) === false ? false : undefined),
};
export const local = optional(onlyFalse, 'Can only be False.');
export const unused = (system: string) => optional(anything, `Has no effect, since it is for ${system}.`);

/** What a new account is made of, in the order of Salt's `user.add`. */
export const accountParameters = {
  name: userName,
  uid: optional(orBlank(accountNumber), 'The number of the user. By default it is the next free one.'),
  gid: optional(orBlank(groupKey), 'The primary group, by name or number. It must exist.'),
  groups: optional(several(groupKey), 'The other groups, which must exist.'),
  home: optional(orBlank(pathField), 'The home folder. When it changes, the files in the old one stay there.'),
  shell: optional(orBlank(pathField), 'The login shell.'),
  unique: optional(flag, 'Whether the uid must be one that no other user has.', true),
  system: optional(flag, "Whether a new user's number comes from the range for system accounts.", false),
  fullname: optional(gecosField, 'The full name.'),
  roomnumber: optional(gecosField, 'The room number.'),
  workphone: optional(gecosField, 'The phone number at work.'),
  homephone: optional(gecosField, 'The phone number at home.'),
  other: optional(lastGecosField, 'The rest of the comment field.'),
  createhome: optional(flag, 'Whether a missing home folder is made.', true),
  loginclass: unused('BSD'),
  nologinit: optional(flag, 'Whether a new user is left out of lastlog and faillog.', false),
  usergroup: optional(
    flag,
    "Whether the primary group has the user's name, unless gid is given. By default login.defs decides.",
  ),
  local,
};

export const passwordParameters = {
  password: optional(text, 'The hash of the password, as /etc/shadow holds it.'),
  hash_password: optional(flag, 'Whether password is plain text, to be hashed with SHA-512.', false),
  enforce_password: optional(flag, 'Whether password also replaces one that is already set.', true),
  empty_password: optional(flag, 'Whether the user logs in with no password. It wins over password.', false),
  password_lock: optional(flag, 'Whether the password is locked. By default the lock is not managed.'),
  date: optional(orBlank(day), 'When the password was last changed. 0 makes the user change it.'),
  mindays: optional(orBlank(days), 'The days that must pass between changes of password.'),
  maxdays: optional(orBlank(days), 'The days after which the password must be changed.'),
  inactdays: optional(orBlank(days), 'The days for which an expired password still works.'),
  warndays: optional(orBlank(days), 'The days of warning before the password expires.'),
  expire: optional(orBlank(day), 'When the account expires. -1 is never, and 0 leaves it unmanaged.'),
};
