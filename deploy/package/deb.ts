import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { entriesOf, type Package } from './packages';
import { placeFor, run, type Order } from './tools';

export function writeDeb(contents: Package, { version, revision, isFast, folder }: Order): string {
  const { name, root, glibc, scripts } = contents;
  const entries = entriesOf(contents);
  const architecture = glibc === undefined ? 'all' : run('dpkg', '--print-architecture').trim();
  const libraries = glibc === undefined ? [] : [`libc6 (>= ${glibc})`, 'libstdc++6'];
  const fields = {
    Package: name,
    Version: `${version.replace('-', '~')}-${revision}`,
    Architecture: architecture,
    Maintainer: 'Brine',
    Section: 'admin',
    Priority: 'optional',
    'Installed-Size': String(Math.ceil(entries.reduce((sum, { bytes }) => sum + bytes, 0) / 1024)),
    Depends: [...libraries, ...contents.requires].join(', '),
    Conflicts: contents.conflicts.join(', '),
    Description: `${contents.summary}\n ${contents.description}`,
  };
  const isSummed = (file: string) => !file.startsWith('/etc/') && fs.lstatSync(root + file).isFile();
  const md5 = (file: string) =>
    createHash('md5')
      .update(fs.readFileSync(root + file))
      .digest('hex');
  const lists = {
    control: Object.entries(fields).flatMap(([field, value]) => (value === '' ? [] : `${field}: ${value}`)),
    conffiles: entries.filter(({ isConfig }) => isConfig).map((entry) => entry.path),
    md5sums: entries.flatMap(({ path: file }) => (isSummed(file) ? `${md5(file)}  ${file.slice(1)}` : [])),
  };
  const programs = {
    postinst: script('configure', scripts.installed),
    prerm: script('remove', scripts.removing),
    postrm: script('remove', scripts.removed),
  };

  const control = path.join(root, 'DEBIAN');
  for (const [list, lines] of Object.entries(lists)) {
    if (lines.length > 0) fs.writeFileSync(placeFor(control, list), `${lines.join('\n')}\n`);
  }
  for (const [program, text] of Object.entries(programs)) {
    if (text !== undefined) fs.writeFileSync(path.join(control, program), text, { mode: 0o755 });
  }
  const file = path.join(folder, `${name}_${fields.Version}_${architecture}.deb`);
  run('dpkg-deb', '--root-owner-group', isFast ? '-Znone' : '-Zxz', '--build', root, file);
  fs.rmSync(control, { recursive: true });
  return file;
}

function script(occasion: string, body: string | undefined): string | undefined {
  return body && `#!/bin/sh\nset -e\n[ "$1" = ${occasion} ] || exit 0\n\n${body}`;
}
