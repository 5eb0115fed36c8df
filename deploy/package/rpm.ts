import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { entriesOf, type Entry, type Package } from './packages';
import { placeFor, run, type Order } from './tools';

export function writeRpm(contents: Package, { version, revision, isFast, folder }: Order): string {
  const { name, root, glibc, scripts } = contents;
  const architecture = glibc === undefined ? 'noarch' : os.machine();
  const libraries = glibc === undefined ? [] : [`glibc >= ${glibc}`, 'libstdc++', 'coreutils', 'grep'];
  const rpmVersion = version.replace('-', '~');
  const fileName = `${name}-${rpmVersion}-${revision}.${architecture}.rpm`;
  const spec = [
    `Name: ${name}`,
    `Version: ${rpmVersion}`,
    `Release: ${revision}`,
    `Summary: ${contents.summary}`,
    'License: Unspecified',
    `BuildArch: ${architecture}`,
    'AutoReqProv: no',
    ...[...libraries, ...contents.requires].map((needed) => `Requires: ${needed}`),
    ...contents.conflicts.map((other) => `Conflicts: ${other}`),
    `%description\n${contents.description}`,
    '%install\ncp -al "%{files_root}/." "%{buildroot}"',
    // Unlike %post, this runs after the files of the old version have gone.
    ...script('%posttrans', scripts.installed),
    ...script('%preun', onLastRemoval(scripts.removing)),
    ...script('%postun', onLastRemoval(scripts.removed)),
    '%files\n%defattr(-,root,root,-)',
    ...entriesOf(contents).flatMap(fileLine),
  ];
  const top = `${root}.rpmbuild`;
  const macros = {
    files_root: root,
    _topdir: top,
    _rpmdir: folder,
    _build_name_fmt: fileName,
    _binary_payload: isFast ? 'w0.gzdio' : 'w6.xzdio',
    // Node is carried as it came: not stripped, and with no build id to clash with that of a Node on the host.
    __os_install_post: '%{nil}',
    _build_id_links: 'none',
    debug_package: '%{nil}',
  };
  const specFile = placeFor(top, `${name}.spec`);
  fs.writeFileSync(specFile, `${spec.join('\n')}\n`);
  run('rpmbuild', '-bb', ...Object.entries(macros).map((macro) => `--define=${macro.join(' ')}`), specFile);
  return path.join(folder, fileName);
}

function script(section: string, body: string | undefined): string[] {
  return body === undefined ? [] : [`${section}\nset -e\n${body.replaceAll('%', '%%')}`];
}

/** rpm tells a script how many versions will be left. */
function onLastRemoval(body: string | undefined): string | undefined {
  return body && `[ "$1" = 0 ] || exit 0\n\n${body}`;
}

function fileLine({ path: file, isFolder, isConfig }: Entry): string[] {
  // The others, such as /usr/bin, belong to the system.
  if (isFolder) return /^\/(opt|etc)\/brine/.test(file) ? [`%dir "${file}"`] : [];
  return [`${isConfig ? '%config(noreplace) ' : ''}"${file}"`];
}
