// Usage: bare-first-run.cjs FOLDER SITES. The least that a first run of the sites tree asks of the system, if each file is
// to survive a loss of power.
const { execFileSync } = process.getBuiltinModule('node:child_process');
const fs = process.getBuiltinModule('node:fs');

const [root = '', sites = ''] = process.argv.slice(2);
for (let number = 0; number < Number(sites); number++) {
  const folder = `${root}/site${number}`;
  fs.mkdirSync(folder, { recursive: true });
  for (const name of ['site.conf', 'robots.txt']) {
    fs.writeFileSync(`${folder}/draft`, name, { flush: true });
    fs.renameSync(`${folder}/draft`, `${folder}/${name}`);
    const descriptor = fs.openSync(folder, 'r');
    fs.fsyncSync(descriptor);
    fs.closeSync(descriptor);
  }
  execFileSync(process.env.SHELL ?? '/bin/sh', ['-c', 'true']);
}
console.log(String(fs.readdirSync(root).length));
