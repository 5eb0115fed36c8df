import { builtCommands } from '../support/programs';
import { ScratchRoot, SHARED } from '../support/scratch-root';
import { DEB_LINE, EMPTY_APT } from './packages';

/** For each module, the states of one turn of a loop. On a host from `settledHost` none has anything to do. */
export const SETTLED_STATES = {
  pkg: [
    'pkg.installed: [name: item{{ n }}]',
    'pkg.installed: [name: item{{ n }}, version: ">=1", hold: False]',
    'pkg.installed: [name: virtual{{ n }}]',
    'pkg.installed: [sources: [base: /srv/debs/base_1.0_all.deb]]',
    'pkg.latest: [name: item{{ n }}, refresh: True]',
    'pkg.purged: [name: other{{ n }}]',
  ],
  user: ['user.present: [name: item{{ n }}, shell: /bin/sh, groups: [items], createhome: False]'],
  file: ['file.managed: [name: "/srv/items/{{ n }}", contents: item, user: item{{ n }}, group: items, mode: 644]'],
};

/** A scratch root with `size` packages, users and files, written straight into the system's databases. */
export async function settledHost(size: number): Promise<ScratchRoot> {
  const root = await ScratchRoot.create();
  await root.sh(`${EMPTY_APT}
    publish; echo '${DEB_LINE}' > /etc/apt/sources.list; mkdir /srv/items
    echo "items:x:30000:$(seq -s, -f item%g ${size})" >> /etc/group
    for n in $(seq ${size}); do
      printf '%s\\n' "Package: item$n" 'Status: install ok installed' 'Architecture: all' 'Version: 1.0' \\
        "Provides: virtual$n" 'Maintainer: Brine' 'Description: a test' '' >> /var/lib/dpkg/status
      id=$((30000 + n))
      echo "item$n:x:$id:$id::/home/item$n:/bin/sh" >> /etc/passwd
      echo "item$n:x:$id:" >> /etc/group; echo "item$n:!:20000:0:99999:7:::" >> /etc/shadow
      echo item > /srv/items/$n; chown $id:30000 /srv/items/$n
    done`);
  return root;
}

/** How many processes and threads a run starts. The scratch root hands out its own process ids, one after another. */
export async function countProcesses(root: ScratchRoot, states: readonly string[], turns: number): Promise<number> {
  const body = states.map((state, index) => `s${index}-{{ n }}:\n  ${state}\n`).join('');
  root.write({ 'salt/settled.sls': `{% for n in range(1, ${turns + 1}) %}\n${body}{% endfor %}\n` });
  const output = await root.sh(
    `echo $$; ${builtCommands}/salt-call -c ${SHARED} --out=json state.apply settled; sh -c 'echo $$'`,
  );
  if (output.split('"changes": {}').length - 1 !== states.length * turns)
    throw new Error(`some states had something to do:\n${output.slice(0, 2000)}`);
  const lines = output.trim().split('\n');
  return Number(lines.at(-1)) - Number(lines[0]) - 1;
}
