import { execFileSync } from 'node:child_process';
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

test('names that ssh-keygen has hashed are found, and lines for many hosts or with a marker stay', async () => {
  const host = new ScratchHost();
  try {
    const key = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB';
    const kept = `@revoked db ${key}\n* ${key}\n`;
    host.write({ 'out/known': `${kept}db ${key}\n[db]:2222 ${key}\n` });
    execFileSync('ssh-keygen', ['-H', '-f', join(host.out, 'known')], { stdio: 'ignore' });
    const results = await host.apply(
      'ssh_known_hosts.present {name: DB, port: 2222, key: AAAA, enc: ed25519, hash_known_hosts: False, config: @OUT@/known}',
      'ssh_known_hosts.absent {name: db, config: @OUT@/known}',
    );
    expect(results).toMatchObject(Array(2).fill({ changes: { old: [{ hostname: expect.stringMatching(/^\|1\|/) }] } }));
    expect(host.read('out/known')).toBe(`${kept}[db]:2222 ssh-ed25519 AAAA\n`);
  } finally {
    host.remove();
  }
});
