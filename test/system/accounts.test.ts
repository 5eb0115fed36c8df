import { ScratchRoot } from '../support/scratch-root';
import { SSHD } from '../support/system-programs';
import { describeOnRoot } from './stage';

const KEY = 'AAAAC3NzaC1lZDI1NTE5AAAAIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB';

describeOnRoot(
  'accounts on a scratch root',
  ['useradd', 'crontab', '/usr/lib/libnss_extrausers.so.2', ...SSHD.programs],
  () => {
    let root;
    beforeEach(async () => (root = await ScratchRoot.create()));
    afterEach(() => root?.remove());

    const apply = (...states) => root.apply(...states);
    const changesOf = async (...states) =>
      (await apply(...states)).map((each) => (each.result ? each.changes : each.comment));

    /** Notes every run of these programs, with its arguments, in /run/calls. */
    const watch = (...programs) =>
      root.sh(`touch /run/calls; for name in ${programs.join(' ')}; do
      printf '#!/bin/sh\\necho "%s $*" >> /run/calls\\nexec %s "$@"\\n' $name $(command -v $name) > /usr/local/sbin/$name
      chmod +x /usr/local/sbin/$name; done`);
    const calls = async () => (await root.sh('cat /run/calls; : > /run/calls')).split('\n').slice(0, -1);

    test('a dry run does not take the home of a new user for a missing folder', async () => {
      const [, home] = await root.predict('user.present {name: ann}', 'file.directory {name: /home/ann, mode: 750}');
      expect(home).toMatchObject({ result: null, presult: null });
    });

    test('a password works, and is neither reported nor put on a command line', async () => {
      await watch('useradd', 'usermod', 'chpasswd', 'chage');
      const hashed = 'user.present {name: ann, password: sesame, hash_password: True';
      const results = await apply(
        `${hashed}, date: 2020-01-01, inactdays: 0}`,
        `${hashed}}`,
        'cmd.run {name: "printf \'sesame\\\\0\' | unix_chkpwd ann nonull"}',
        `${hashed}, password_lock: True}`,
        `${hashed}, password_lock: True}`,
        'user.present {name: ann, password_lock: False}',
        'user.present {name: ann, password: $6$salt$other, enforce_password: False}',
        'user.present {name: ann, password: $6$salt$other, date: 2020-01-01}',
        'user.present {name: ann, password: "$6$salt$x\\nroot:"}',
        'user.present {name: bob, password_lock: False}',
        'user.present {name: cy, empty_password: True}',
      );
      const [redacted, none] = [
        { changes: { passwd: 'XXX-REDACTED-XXX' } },
        { comment: expect.stringContaining('up to date') },
      ];
      const made = { changes: { password: 'XXX-REDACTED-XXX', date: 18262 } };
      expect(results).toMatchObject([
        made,
        none,
        { result: true },
        redacted,
        none,
        redacted,
        none,
        redacted,
        { result: false },
        {},
        {},
      ]);
      expect(results.filter(({ result }) => !result)).toHaveLength(1);
      expect(JSON.stringify([results.toSpliced(2, 1), await calls()])).not.toMatch(/\$6\$|sesame/);
      const shadow = await root.sh("grep -E '^(ann|bob|cy):' /etc/shadow");
      expect(shadow).toMatch(/^ann:\$6\$salt\$other:18262:0:99999:7:0::\nbob:!:.*\ncy::/);
    });

    test('groups, the comment, the uid and the home change only as far as they are asked to', async () => {
      await root.sh("groupadd ops; groupadd dev; useradd -u 4000 -c 'Ann,12,,,a,b' -G ops ann");
      const ann = 'user.present {name: ann, createhome: False';
      const changes = await changesOf(
        `${ann}, uid: '', shell: '', groups: null, optional_groups: [nowhere]}`,
        `${ann}, groups: [ann, dev], remove_groups: False}`,
        `${ann}, groups: [], optional_groups: [nowhere, dev]}`,
        `${ann}, workphone: 555}`,
        `${ann}, uid: 4001}`,
        `${ann}, uid: 0, allow_uid_change: True}`,
        `${ann}, uid: 4001, allow_uid_change: True}`,
        'user.present {name: ann, home: /srv/staff/ann}',
        'user.present {name: ops}',
        'user.present {name: ops, usergroup: True, system: True}',
        'group.present {name: dev, members: [ops, root]}',
        'user.absent {name: "0"}',
        'user.present {name: --help}',
      );
      const says = expect.stringContaining;
      expect(changes).toEqual([
        ...[{}, { groups: ['ann', 'dev', 'ops'] }, { groups: ['ann', 'dev'] }, { workphone: '555' }],
        ...[says('allow_uid_change'), says('taken by root'), { uid: 4001 }, { home: '/srv/staff/ann' }],
        ...[says('set gid to ops'), expect.objectContaining({ groups: ['ops'] }), { Final: says('All changes') }],
        ...[says('must be a name'), says('must be a name')],
      ]);
      const seen = await root.sh('getent passwd ann | cut -d: -f5; getent group dev | cut -d: -f4; stat -c %U:%G ~ann');
      expect(seen).toBe('Ann,12,555,,a,b\nops,root\nann:ann\n');
    });

    test('a member who does not exist yet fails a group, but holds back neither it nor its other members', async () => {
      await root.sh('groupadd -U daemon dev');
      const states = [
        'group.present {name: ops, members: [ann, root]}',
        'group.present {name: dev, members: [ann]}',
        'user.present {name: ann, groups: [ops], remove_groups: False}',
      ];
      expect(await apply(...states)).toMatchObject([
        { result: false, changes: { members: ['root'] } },
        { result: false },
        { result: true },
      ]);
      expect(await root.sh('getent group dev | cut -d: -f4')).toBe('\n');
      expect(await changesOf(...states)).toEqual([{}, { Final: expect.any(String) }, {}]);
    });

    test("a directory's users are seen and left alone, and more of them take no more processes", async () => {
      await root.sh(`sed -i -E 's/^(passwd|group):.*/& extrausers/' /etc/nsswitch.conf; mkdir -p /var/lib/extrausers
      cd /var/lib/extrausers; for n in $(seq 10 49); do echo "u$n:x:50$n:5000::/:/bin/sh"; done > passwd
      echo "all:x:5000:" > group; echo "lab:x:5001:$(seq -s, -f u%g 10 49)" >> group`);
      await watch('getent', 'id');
      const processesFor = async (count) => {
        const numbers = Array.from({ length: count }, (_, index) => 10 + index);
        const states = numbers.flatMap((n) => [
          `user.present {name: u${n}, gid: all, groups: [lab], optional_groups: [none${n}]}`,
          `user.absent {name: gone${n}}`,
        ]);
        expect(await changesOf(...states)).toEqual(states.map(() => ({})));
        return (await calls()).length;
      };
      expect(await processesFor(40)).toBe(await processesFor(8));
      const refusal = expect.stringContaining('comes from a directory');
      expect(
        await changesOf(
          'user.present {name: u10, groups: [users]}',
          'user.present {name: u10, shell: /bin/bash}',
          'user.absent {name: u10}',
        ),
      ).toEqual([{ groups: ['all', 'users'] }, refusal, refusal]);
    });

    test('the execution functions change one thing each', async () => {
      const steps = {
        'group.add': ['ops', 4100],
        'user.add': ['ann', 4000],
        'group.adduser': ['ops', 'ann'],
        'group.chgid': ['ops', 4101],
        'user.chfullname': ['ann', 'Ann B'],
        'user.chhome': ['ann', '/srv/ann', true],
        'shadow.set_password': ['ann', '$6$a$b'],
        'shadow.lock_password': ['ann'],
        'shadow.set_expire': ['ann', '2030-01-01'],
        'user.rename': ['ann', 'anne'],
        'user.list_groups': ['anne'],
        'shadow.info': ['anne'],
        'cron.set_job': ['anne', 5, '*', '*', '*', '*', 'backup'],
        'cron.list_tab': ['anne'],
      };
      const [{ changes }] = await apply(`module.run ${JSON.stringify(steps)}`);
      expect(changes).toMatchObject({
        'user.list_groups': ['ann', 'ops'],
        'shadow.info': { passwd: '!$6$a$b', expire: 21915 },
        'cron.list_tab': { crons: [{ minute: '5', cmd: 'backup', identifier: null }] },
      });
      expect(await root.sh('test -e /srv/ann/.profile; getent passwd anne | cut -d: -f3,5,6; getent group ops')).toBe(
        '4000:Ann B:/srv/ann\nops:x:4101:anne\n',
      );
    });

    test('ssh lets a user in with the keys that the states wrote, and only with the right fingerprint', async () => {
      await root.sh(`${SSHD.setUp}ssh-keygen -q -t ed25519 -N '' -f /brine/salt-id; useradd -m -p '*' ann`);
      const fingerprint = (await root.sh('ssh-keygen -lf /run/host-ed25519')).split(' ')[1];
      const server = 'ssh_known_hosts.present {name: 127.0.0.1, port: 2222';
      const options = ['command="echo \\"a, b\\""', 'no-pty'];
      const key = `ssh_auth.present {user: ann, source: /brine/salt-id.pub, options: ${JSON.stringify(options)}}`;
      const changes = await changesOf(
        `${server}, fingerprint: "SHA256:${'A'.repeat(43)}"}`,
        `${server}, fingerprint: "${fingerprint}"}`,
        `${server}, user: ann, hash_known_hosts: False}`,
        `${server}, user: ann}`,
        key,
        key,
      );
      const keysOf = (...types) => ({ old: null, new: types.map((enc) => expect.objectContaining({ enc })) });
      expect(changes).toEqual([
        ...[expect.stringContaining('has that fingerprint'), keysOf('ssh-ed25519')],
        ...[keysOf('ecdsa-sha2-nistp256', 'ssh-ed25519'), {}, { s4: 'New' }, {}],
      ]);
      const login = 'ssh -F none -o BatchMode=yes -o StrictHostKeyChecking=yes -i /brine/salt-id -p 2222 ann@127.0.0.1';
      expect(await root.sh(`${login}; cut -c1-3 /etc/ssh/ssh_known_hosts`)).toBe('a, b\n|1|\n');
      expect(await root.sh('stat -c "%U %a" /etc/ssh/ssh_known_hosts ~ann/.ssh ~ann/.ssh/*')).toBe(
        'root 644\nann 700\nann 600\nann 600\n',
      );
    });

    test("a user's link is followed to the user's own files, and to nobody else's", async () => {
      await root.sh(`for name in a b c d; do useradd -m $name; done; mkdir -p /srv/keys; echo '# private' > /srv/keys/root
      su a -c 'ln -s /srv/keys ~/.ssh'
      su b -c 'mkdir ~/.ssh; ln -s /srv/keys/root ~/.ssh/authorized_keys'
      su c -c 'mkdir ~/.ssh; ln -s /srv/keys/new ~/.ssh/known_hosts'
      su d -c 'mkdir ~/dotfiles; ln -s dotfiles ~/.ssh'`);
      const keyFor = (user, more = '') => `ssh_auth.present {name: ${KEY}, user: ${user}${more}}`;
      const refusal = expect.stringContaining('is not followed');
      const host = `ssh_known_hosts.present {name: db, user: c, enc: ed25519, key: ${KEY}}`;
      expect(
        await changesOf(keyFor('a'), keyFor('b'), host, keyFor('d'), keyFor('d', ', config: /etc/ssh/keys/%u')),
      ).toEqual([...[refusal, refusal, refusal], ...[{ [KEY]: 'New' }, { [KEY]: 'New' }]]);
      const seen = await root.sh(
        'ls /srv/keys ~d/dotfiles; cat /srv/keys/root; stat -c "%U %a" /etc/ssh/keys /etc/ssh/keys/d',
      );
      expect(seen).toBe('/home/d/dotfiles:\nauthorized_keys\n\n/srv/keys:\nroot\n# private\nroot 755\nd 600\n');
    });

    test("a crontab keeps others' lines and bytes, and is listed once when nothing changes", async () => {
      await root.sh(String.raw`printf '# caf\351\n1 2 3 4 5 by-hand\n' | crontab -`);
      const states = [
        'cron.present {name: backup, identifier: nightly, minute: random, hour: "1:3", comment: "two\\nlines"}',
        'cron.present {name: start, special: "@reboot", commented: True}',
        'cron.env_present {name: MAILTO}',
        'cron.absent {name: by-hand}',
      ];
      expect(await changesOf(...states)).toEqual([{ root: 'backup' }, { root: 'start' }, { root: 'MAILTO' }, {}]);
      await watch('crontab');
      expect(await changesOf(...states)).toEqual([{}, {}, {}, {}]);
      expect(await calls()).toEqual(['crontab -u root -l']);
      expect((await root.sh('crontab -l | cat -v')).split('\n')).toEqual([
        ...['# cafM-i', '1 2 3 4 5 by-hand', '# Lines below here are managed by Salt, do not edit', 'MAILTO=""'],
        ...['# two', '# lines SALT_CRON_IDENTIFIER:nightly', expect.stringMatching(/^\d+ [1-3] \* \* \* backup$/)],
        ...['# SALT_CRON_IDENTIFIER:start', '#DISABLED#@reboot start', ''],
      ]);
    });

    test('a crontab that cannot be listed is not taken for an empty one', async () => {
      root.write({
        crontab: '#!/bin/sh\n[ $3 = -l ] || exec /usr/bin/crontab "$@"\necho Input/output error >&2; exit 1\n',
      });
      await root.sh("echo '@daily kept' | crontab -; install /brine/crontab /usr/local/sbin");
      expect(await changesOf('cron.present {name: backup}')).toEqual([expect.stringContaining('Input/output error')]);
      expect(await root.sh('/usr/bin/crontab -l')).toBe('@daily kept\n');
    });
  },
);
