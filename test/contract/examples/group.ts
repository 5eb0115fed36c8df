import type { Example } from '../example';

const system = { programs: ['groupadd'] };
const ops = { system, prepare: 'groupadd -U daemon ops' };

export const examples: Example[] = [
  { state: 'group.present {name: ops, members: [ann, root]}', after: ['user.present {name: ann}'], system },
  { state: 'group.present {name: ops, gid: 4100, addusers: [root], delusers: [daemon]}', ...ops },
  { state: 'group.absent {name: ops}', ...ops },
];
