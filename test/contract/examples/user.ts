import type { Example } from '../example';

const system = { programs: ['useradd'] };
const ann = { system, prepare: 'groupadd ops; useradd -u 4000 -G users ann' };

export const examples: Example[] = [
  {
    state:
      'user.present {name: ann, gid: 4100, groups: [users], fullname: Ann, password: secret, hash_password: True, maxdays: 90}',
    after: ['group.present {name: ops, gid: 4100}'],
    system,
  },
  { state: 'file.managed {name: /home/ann/f, user: ann, group: ann}', after: ['user.present {name: ann}'], system },
  {
    state:
      'user.present {name: ann, groups: [ops], shell: /bin/bash, password: $6$a$b, password_lock: True, warndays: 3}',
    ...ann,
  },
  { state: 'user.present {name: ann, gid: dev, allow_gid_change: True}', after: ['group.present {name: dev}'], ...ann },
  { state: 'user.present {name: ann, groups: [nowhere]}', outcome: 'fails without changes', system },
  { state: 'user.absent {name: ann, purge: True}', ...ann },
];
