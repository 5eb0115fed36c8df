import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { ScratchHost } from '../host.fixture';

test('ssh.recv_known_host_entries reads what ssh-keyscan prints', async () => {
  const host = new ScratchHost();
  const { PATH } = process.env;
  try {
    const keys = '# db:22 SSH-2.0\\ndb ssh-ed25519 YWJj\\n';
    host.write({ 'bin/ssh-keyscan': `#!/bin/sh\n[ "$*" = '-p 22 -T 5 -- db' ] && printf '${keys}'\n` });
    chmodSync(join(host.root, 'bin/ssh-keyscan'), 0o755);
    process.env.PATH = join(host.root, 'bin');
    const scan = (name) =>
      host.call('ssh.recv_known_host_entries', name, 'hash_known_hosts=False', 'fingerprint_hash_type=md5');
    const fingerprint = '90:01:50:98:3c:d2:4f:b0:d6:96:3f:7d:28:e1:7f:72';
    expect((await scan('db')).value).toEqual([{ hostname: 'db', key: 'YWJj', enc: 'ssh-ed25519', fingerprint }]);
    expect((await scan('other')).value).toBeNull();
  } finally {
    process.env.PATH = PATH;
    host.remove();
  }
});
