import { userInfo } from 'node:os';
import type { Example } from '../example';

const KEY = 'AAAAC3NzaC1lZDI1NTE5AAAAIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB';
const mine = `user: ${userInfo().username}, config: @OUT@/keys/%u`;
const listed = { prepare: `mkdir keys; echo 'ssh-ed25519 ${KEY} old' > keys/${userInfo().username}` };
const known = { prepare: `echo 'db,192.0.2.1 ssh-ed25519 ${KEY}' > known` };

export const examples: Example[] = [
  {
    state: `ssh_auth.present {name: ${KEY}, user: ann}`,
    after: ['user.present {name: ann}'],
    system: { programs: ['useradd'] },
  },
  { state: `ssh_auth.present {name: ssh-ed25519 ${KEY} new, ${mine}}`, ...listed },
  { state: `ssh_auth.present {source: salt://keys, ${mine}}`, served: { keys: `# staff\nssh-ed25519 ${KEY}\n` } },
  { state: `ssh_auth.present {name: ${KEY}, user: no-such-account}`, outcome: 'fails without changes' },
  { state: `ssh_auth.present {source: salt://nowhere, ${mine}}`, outcome: 'fails without changes' },
  { state: `ssh_auth.absent {name: ${KEY}, ${mine}}`, ...listed },
  { state: `ssh_auth.absent {name: ${KEY}, user: no-such-account}`, outcome: 'succeeds without changes' },
  { state: `ssh_auth.absent {name: NOT_A_KEY, ${mine}}`, outcome: 'succeeds without changes', ...listed },
  { state: `ssh_auth.manage {ssh_keys: [ssh-rsa AAAA], ${mine}}`, ...listed },
  { state: `ssh_known_hosts.present {name: db, port: 2222, key: ${KEY}, enc: ed25519, config: @OUT@/ssh/known}` },
  { state: 'ssh_known_hosts.present {name: db, key: AAAA, enc: ed25519, config: @OUT@/known}', ...known },
  { state: 'ssh_known_hosts.absent {name: db, config: @OUT@/known}', ...known },
];
